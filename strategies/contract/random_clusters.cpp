#include <skewbench/strategies/contract/random_clusters.h>

#include <algorithm>
#include <cmath>

namespace skewbench {

Node RandomClusters::node_of_weight(double weight) {
  constexpr double kTokensPerWeight = 8;
  // The first number keeps the order of names apart from the order of arrival.
  const std::uint64_t network = random_.below(256);
  Node node{.name = fmt::format("10.{}.0.{}:7000", network, ++nodes_made_), .weight = weight};
  for (int i = 0; token_bits_ > 0 && i < kTokensPerWeight * weight; ++i) {
    const std::uint64_t token = random_() >> (64 - token_bits_);
    if (tokens_made_.insert(token).second) node.tokens.push_back(token);
  }
  return node;
}

Cluster RandomClusters::fresh(NodeId size) {
  std::vector<Node> nodes(size);
  for (Node& node : nodes) node = node_of_weight(next_weight());
  return Cluster(std::move(nodes));
}

std::optional<Cluster> RandomClusters::resized(const Cluster& cluster, ResizeKind kind) {
  std::vector<Node> nodes = cluster.nodes();
  if (kind == ResizeKind::kRemoveOther && nodes.size() == 1) return std::nullopt;
  const auto chosen =
      nodes.begin() + random_.below(nodes.size() - (kind == ResizeKind::kRemoveOther ? 1 : 0));
  switch (kind) {
    case ResizeKind::kAdd:
      nodes.push_back(node_of_weight(next_weight()));
      break;
    case ResizeKind::kRemoveLast:
      nodes.pop_back();
      break;
    case ResizeKind::kRemoveOther:
      nodes.erase(chosen);
      break;
    case ResizeKind::kReplace:
      *chosen = node_of_weight(next_weight());
      break;
    case ResizeKind::kReweigh: {  // A drained node, if there is one, comes back.
      const auto drained = std::ranges::find(nodes, 0.0, &Node::weight);
      (drained != nodes.end() ? drained : chosen)->weight = next_weight();
      break;
    }
    case ResizeKind::kDrain:
      chosen->weight = 0;
      break;
  }
  if (std::ranges::all_of(nodes, [](const Node& node) { return node.weight == 0; })) {
    return std::nullopt;
  }
  return cluster.succeeded_by(std::move(nodes));
}

Cluster RandomClusters::reordered(const Cluster& cluster) {
  std::vector<Node> nodes = cluster.nodes();
  // Sattolo's shuffle leaves no node where it was.
  for (std::size_t i = nodes.size() - 1; i > 0; --i) std::swap(nodes[i], nodes[random_.below(i)]);
  return Cluster(std::move(nodes));
}

double RandomClusters::next_weight() {
  if (weights_ == WeightStyle::kEqual) return 1;
  const double weight = 1 + 4 * random_.unit();
  return weights_ == WeightStyle::kWhole ? std::floor(weight) : weight / 2;
}

}  // namespace skewbench
