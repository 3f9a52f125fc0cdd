#include <skewbench/strategies/logs.h>
#include <skewbench/strategies/simulation/transition.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace skewbench::simulation {

Transition::Transition(const Cluster& before, const Cluster& after)
    : before_(before),
      after_(after),
      later_ids_(before.ids_in(after)),
      sites_(site_count(), kNoNode),
      routes_(before.size()),
      migration_ops_(site_count()) {
  std::iota(routes_.begin(), routes_.end(), 0);
  std::iota(sites_.begin(), sites_.begin() + after.size(), before.size());
  for (NodeId node = 0; node < before.size(); ++node) {
    if (later_ids_[node] == kNoNode) later_ids_[node] = after.size() + node;
    sites_[later_ids_[node]] = node;
  }
}

std::vector<std::uint64_t> Transition::by_later_id(std::span<const std::uint64_t> by_site) const {
  std::vector<std::uint64_t> counts(sites_.size());
  std::ranges::transform(sites_, counts.begin(),
                         [&](NodeId site) { return site == kNoNode ? 0 : by_site[site]; });
  return counts;
}

std::vector<double> Transition::service_times(const routing::Capacities& first,
                                              bool is_after) const {
  const NodeId known = first.serving().front();
  const double unit = first.inverse(known) * before_[known].size() / size_scale(before_, after_);
  std::vector<double> times = first.inverses();
  times.resize(site_count(), 1);
  for (NodeId node = 0; node < after_.size(); ++node) {
    const NodeId site = sites_[node];
    const bool served = site < before_.size() && before_.serves(site);
    if (after_.serves(node) && (is_after || !served)) times[site] = unit / after_[node].size();
  }
  return times;
}

std::vector<double> Transition::fair_shares(double later) const {
  std::vector<double> shares = before_.fair_shares();
  shares.resize(site_count());
  for (NodeId node = 0; later > 0 && node < after_.size(); ++node) {
    // One that comes or goes is idle for a part of the stretch, and keeps its whole share.
    double& share = shares[sites_[node]];
    if (after_.serves(node))
      share = std::lerp(share, after_.fair_share(node), share > 0 ? later : 1);
  }
  return shares;
}

void Transition::stand_on(routing::Nodes& sites) {
  below_ = &sites;
  only_passes_to(sites);
}

routing::Handover Transition::take_step() {
  only_counts_in(nullptr, nullptr);
  routes_ = sites_;
  for (NodeId node = 0; node < after_.size(); ++node) {
    if (after_[node].health == Health::kDown) routes_[node] = kNoNode;
  }
  return {later_ids_, after_};
}

void Transition::list_moves(const Copying& copying, std::span<const std::string_view> keys) {
  const std::vector<NodeId> old_rows = copying.from.holders(keys);
  const std::vector<NodeId> new_rows = copying.to.holders(keys);
  const std::size_t old_width = copying.from.width();
  for (std::size_t row = 0; row < keys.size(); ++row) {
    std::size_t place = listed_keys_++ * width_;
    const auto had = without_padding(std::span(old_rows).subspan(row * old_width, old_width));
    if (had.empty()) continue;
    pair_changed_copies(
        had, without_padding(std::span(new_rows).subspan(row * width_, width_)),
        [&](NodeId node) { return later_ids_[node]; },
        [&](NodeId from, NodeId to) {
          if (to == kNoNode || after_[to].stands_by()) return;
          const bool sends = from != kNoNode && !before_[from].stands_by();
          moves_[place] = {sends ? from : had[0], sites_[to]};
          listed_.push_back(place++);
        });
  }
}

void Transition::list_all_moves(const Copying& copying, MemoryBudget& memory) {
  constexpr std::uint64_t kFewestKeys = 100'000;  // To tell which nodes send and receive.
  routing::KeySource& source = copying.keys.source();
  const routing::KeyId count = copying.keys.count();
  const std::uint64_t more =
      std::max<std::uint64_t>(std::min(source.stored(), kFewestKeys), count) - count;
  width_ = copying.to.width();
  moves_ = memory.filled<KeyMove>((count + more) * width_);
  std::vector<routing::KeyId> keys;
  std::size_t most_moves = 0;
  while (listed_keys_ < count) {
    keys.resize(std::min<std::size_t>(2048, count - listed_keys_));
    std::iota(keys.begin(), keys.end(), static_cast<routing::KeyId>(listed_keys_));
    list_moves(copying, source.names(keys));
    memory.claim_growth(listed_.size(), most_moves, 2 * sizeof(std::size_t));
  }
  if (more > 0) list_moves(copying, source.stored_sample(more));
}

void Transition::start_copying(const Copying& copying, MemoryBudget& memory) {
  keys_ = &copying.keys;
  const bool repartitions = &copying.from.placement() != &copying.to.placement();
  if (repartitions && is_log(copying.to.stage().strategy->system)) return;
  list_all_moves(copying, memory);
  if (listed_.empty()) return;
  // Keys that were not listed are taken to move as the others do.
  const double scale =
      static_cast<double>(keys_->source().stored()) / static_cast<double>(listed_keys_);
  copies_ = copying.copies.value_or(std::llround(scale * static_cast<double>(listed_.size())));

  std::vector<double> ops(site_count());
  for (const std::size_t place : listed_) {
    ++ops[moves_[place].from];
    ++ops[moves_[place].to];
  }
  const std::vector<double> shares = fair_shares(1);
  double longest = 0;
  for (NodeId site = 0; site < ops.size(); ++site)
    longest =
        std::max(longest, ops[site] / (shares[site] > 0 ? shares[site] : 1.0 / after_.size()));
  copies_per_request_ = copying.load * static_cast<double>(listed_.size()) / longest;
}

void Transition::copy_up_to(double due) {
  for (; is_copying() && static_cast<double>(copied_ + 1) <= due; ++copied_) {
    const std::size_t place = listed_[copied_ % listed_.size()];
    const KeyMove move = moves_[place];
    // A key of the sample has no id, and takes the size of one that has.
    const auto key = static_cast<routing::KeyId>(place / width_ % keys_->count());
    routing::copy_key(*below_, key, move.from, move.to, 1);
    ++migration_ops_[move.from];
    ++migration_ops_[move.to];
    // By fingerprint, since the order of the list may follow the keys' popularity.
    handed_over_ = 0x1p32 * static_cast<double>(copied_ + 1) / static_cast<double>(copies_);
  }
}

void Transition::prefetch(std::span<const routing::KeyId> keys) const {
  if (!is_copying()) return;
  for (const routing::KeyId key : keys) __builtin_prefetch(&moves_[key * width_]);
}

NodeId Transition::holder_of(routing::KeyId key, NodeId site) const {
  // Without branches, which a step that moves most keys would make unpredictable.
  const NodeId awaited = keys_->fingerprint(key) < handed_over_ ? kNoNode - 1 : site;
  for (const KeyMove move : std::span(moves_).subspan(key * width_, width_))
    site = move.to == awaited ? move.from : site;
  return site;
}

routing::Reply Transition::perform(const routing::Operation& operation) {
  NodeId site = routes_[operation.node];
  if (site == kNoNode) return {};
  if (is_copying() && operation.salt == 0 && operation.key != routing::kNoKey)
    site = holder_of(operation.key, site);
  if (operation.cost == 1)
    return below_->perform_one(operation.kind, site, operation.key, operation.salt);
  return below_->perform({operation.kind, site, operation.key, operation.salt, operation.cost});
}

}  // namespace skewbench::simulation
