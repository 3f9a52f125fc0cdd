// Consistent hashing with virtual nodes (Karger et al., STOC 1997).
// The textbook ring: to predict a memcached client's placement, use `ketama`.
#include <skewbench/strategies/placements/node_names.h>
#include <skewbench/strategies/placements/placements.h>
#include <skewbench/strategies/point_ring.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

namespace skewbench {
namespace {

constexpr IntParam kVnodes{.name = "vnodes",
                           .fallback = 160,
                           .min = 1,
                           .max = 1U << 28,
                           .help = "ring points per unit of weight",
                           .tries = "10|20|40|80|160|320|640|1280|2560|5120|10240",
                           .usual = "100|40|1|3|10|20|50|64|128|150|200|256|500|1000",
                           .is_gradual = true};
constexpr TextParam kLabel{.name = "label",
                           .fallback = "%n-%i",
                           .help = "what is hashed for a point: %n is the node, %i counts from 0",
                           .usual = "%n#%i|%n:%i|%n_%i|%n%i|%i%n|%i-%n"};
constexpr IntParam kLayoutNumber{.name = "layout", .help = "another number deals other points"};

double ring_points_of(const Node& node, std::uint64_t vnodes) {
  return node.weight == 0 ? 0 : std::max(1.0, std::round(node.weight * vnodes));
}

double ring_points_of(const Cluster& cluster, std::uint64_t vnodes) {
  double points = 0;
  for (const Node& node : cluster.nodes()) points += ring_points_of(node, vnodes);
  return points;
}

/// Spells the labels of one node's points, a batch at a time.
class PointLabels {
 public:
  explicit PointLabels(const Params& params) : pattern_(params[kLabel]) {
    if (params[kLayoutNumber] != 0) {
      pattern_ = fmt::format("{}#{}", params[kLayoutNumber], pattern_);
    }
  }

  /// The views last until the next call.
  std::span<const std::string_view> spell(std::string_view node, std::uint64_t first,
                                          std::size_t count) {
    constexpr std::size_t kLongestNumber = 10;
    std::vector<std::string> pieces = pieces_between_indexes(node);
    std::size_t longest = 0;
    for (std::string& piece : pieces) {
      piece.append(kPadding, ' ');
      longest += piece.size();  // Its padding makes room for a number.
    }
    text_.resize(count * longest);
    labels_.resize(count);
    char* out = text_.data();
    for (std::size_t i = 0; i < count; ++i) {
      char* const start = out;
      out = put(pieces.front(), out);
      for (const std::string& piece : std::span(pieces).subspan(1)) {
        out = put(piece, std::to_chars(out, out + kLongestNumber, first + i).ptr);
      }
      labels_[i] = {start, out};
    }
    return labels_;
  }

 private:
  // Padded text is copied in whole blocks, which is quicker than copying just its length.
  static constexpr std::size_t kPadding = 16;
  static char* put(std::string_view padded, char* out) {
    const std::size_t length = padded.size() - kPadding;
    std::memcpy(out, padded.data(), kPadding);
    if (length > kPadding) std::memcpy(out, padded.data(), length);
    return out + length;
  }

  std::vector<std::string> pieces_between_indexes(std::string_view node) const {
    std::vector<std::string> pieces(1);
    for (std::size_t at = 0; at < pattern_.size(); ++at) {
      const char field = pattern_[at] == '%' ? pattern_[++at] : '\0';
      if (field == 'i') {
        pieces.emplace_back();
      } else if (field == 'n') {
        pieces.back() += node;
      } else {
        pieces.back() += pattern_[at];
      }
    }
    return pieces;
  }

  std::string pattern_;
  std::vector<char> text_;
  std::vector<std::string_view> labels_;
};

void check_label(const std::string& label, bool needs_index) {
  std::string fields;
  for (auto at = label.find('%'); at != std::string::npos; at = label.find('%', at + 2)) {
    fields += label[at + 1];
  }
  if (fields.find_first_not_of("ni%") != std::string::npos) {
    throw UsageError("label {} may hold only %n, %i and %%", in_quotes(label));
  }
  if (fields.find('n') == std::string::npos ||
      (needs_index && fields.find('i') == std::string::npos)) {
    throw UsageError("label {} would give many points one position; use both %n and %i",
                     in_quotes(label));
  }
}

void check_ring(const PlacementInputs& inputs) {
  const std::uint64_t vnodes = inputs.params[kVnodes];
  check_ring_points(inputs, ring_points_of(inputs.cluster, vnodes), /*is_listed=*/true);
  check_label(inputs.params[kLabel],
              std::ranges::any_of(inputs.cluster.nodes(), [&](const Node& node) {
                return ring_points_of(node, vnodes) > 1;
              }));
  try {
    inputs.hasher(PointLabels(inputs.params).spell(inputs.cluster[0].name, 0, 1)[0]);
  } catch (const UsageError&) {
    throw UsageError(
        "ring hashes its nodes' labels, which the {} hash cannot take; try tokens, "
        "range or modulo",
        inputs.hasher.name);
  }
}

std::unique_ptr<Placement> build_ring(const PlacementInputs& inputs) {
  constexpr std::uint64_t kLabelBatch = 256;
  const Cluster& cluster = inputs.cluster;
  const std::uint64_t vnodes = inputs.params[kVnodes];
  // Points that collide go to the lower name, so that list order never matters.
  const std::vector<NodeId> nodes = live_nodes_by_name(cluster);
  const auto list = [&](const PointSink& take) {
    PointLabels labels(inputs.params);
    std::array<KeyHash, kLabelBatch> positions;
    std::array<RingPoint, kLabelBatch> points;
    for (const NodeId id : nodes) {
      const auto count = static_cast<std::uint64_t>(ring_points_of(cluster[id], vnodes));
      for (std::uint64_t first = 0; first < count; first += kLabelBatch) {
        const std::size_t size = std::min(kLabelBatch, count - first);
        inputs.hasher.batch(labels.spell(cluster[id].name, first, size), {positions.data(), size});
        for (std::size_t i = 0; i < size; ++i) points[i] = {positions[i], id};
        take({points.data(), size});
      }
    }
  };
  return std::make_unique<PointRing>(static_cast<std::uint32_t>(ring_points_of(cluster, vnodes)),
                                     list, inputs.hasher.bits, cluster.size());
}

}  // namespace

StrategyInfo ring_strategy() {
  return {.name = "ring",
          .summary = "consistent hashing with virtual nodes",
          .params = {kVnodes, kLabel, kLayoutNumber},
          .guarantees = {.weighted = true,
                         .minimal_on_add = true,
                         .minimal_on_remove_last = true,
                         .minimal_on_remove = true,
                         .order_independent = true},
          .system = {.hashes_names = true},
          .check = check_ring,
          .build = build_ring};
}

}  // namespace skewbench
