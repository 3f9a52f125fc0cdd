#pragma once

#include <skewbench/core/catalog.h>
#include <skewbench/core/memory_budget.h>
#include <skewbench/model/assignment.h>
#include <skewbench/model/serving.h>
#include <skewbench/strategies/hash.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace skewbench {

/// Says which node owns each key, for one fixed cluster membership.
///
/// Immutable once built, so any number of threads may share it. It keeps no reference to the
/// inputs that it was built from. A choice that depends on earlier requests is a mitigation.
class Placement {
 public:
  virtual ~Placement() = default;

  /// Writes the owner of `hashes[i]` to `owners[i]`. The spans have equal length, possibly zero.
  /// How the caller splits keys into batches never changes the answer. Does not allocate.
  virtual void locate(std::span<const KeyHash> hashes, std::span<NodeId> owners) const = 0;

  /// The memory that lookups read.
  virtual std::size_t table_bytes() const { return 0; }

  /// Each node's exact share of the hash space, or nothing if only sampling can tell. A strategy
  /// that guarantees `balanced` need not say.
  virtual std::vector<double> ownership() const { return {}; }

  /// Where the system has an order of its own for copies, such as the next nodes on a ring: writes
  /// distinct nodes in that order, the owner first, and returns how many (fewer than asked only
  /// if no more hold keys). Otherwise returns 0.
  virtual std::size_t successors(KeyHash /*hash*/, std::span<NodeId> /*nodes*/) const { return 0; }

  /// The first `count` successors of each hash, padded with kNoNode. Override it only for speed.
  virtual void successors_of_each(std::span<const KeyHash> hashes, std::size_t count,
                                  std::span<NodeId> nodes) const {
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      const auto own = nodes.subspan(i * count, count);
      std::ranges::fill(own.subspan(successors(hashes[i], own)), kNoNode);
    }
  }

  /// On a ring, all the hashes of an arc have the same successors, so copies are found once an arc.
  virtual PartitionId arc_count() const { return 0; }
  virtual void find_arcs(std::span<const KeyHash> /*hashes*/,
                         std::span<PartitionId> /*arcs*/) const {}
  virtual std::vector<KeyHash> ends_of_arcs() const { return {}; }
};

/// What a placement is built from. Valid only during the call that receives it.
struct PlacementInputs {
  /// The members, or with --partitions a node for each partition. One that is to get no keys has
  /// weight 0, and a strategy that is not `weighted` does not see it. If it is down, its
  /// `capacity` is the weight that it had.
  const Cluster& cluster;
  const Params& params;
  /// The keys' hash, without their encoding, for strategies that also hash labels with it.
  const Hasher& hasher;
  /// The cluster before this resize step, if the same strategy served it.
  const Cluster* previous_cluster = nullptr;
  /// That cluster's placement, perhaps with other parameters. Null in a `check`.
  const Placement* previous = nullptr;
  MemoryBudget* memory = nullptr;

  /// For a `check` to say what building will take, if that is much more than the nodes themselves.
  void claim(double bytes) const {
    if (memory != nullptr) memory->claim(bytes);
  }
};

/// What a strategy promises. The contract checks test every promise that is made.
struct Guarantees {
  bool weighted = false;                ///< Takes unequal weights.
  bool balanced = false;                ///< Shares of the hash space follow the weights.
  bool minimal_on_add = false;          ///< A node that joins at the end takes all that moves.
  bool minimal_on_remove_last = false;  ///< When the last node leaves, only its keys move.
  bool minimal_on_remove = false;       ///< The same for any node.
  bool order_independent = false;       ///< Neither list order nor history changes an owner.
};

/// Something that an operator can do about skew without replacing the system. Any system can take
/// more nodes, other keys, or other values of its own parameters.
enum class Ability : std::uint8_t {
  kAnswerReads,     ///< Put a cache or a coalescing proxy in front.
  kSplitKeys,       ///< Write a hot key under several names, and merge them when it is read.
  kCopyHotKeys,     ///< Keep a hot key on more nodes than the others.
  kReadCopies,      ///< Keep copies of every key, and read from them all.
  kSpill,           ///< Send a request elsewhere while its node is full.
  kMovePartitions,  ///< Give a partition to a chosen node.
  kReweigh,         ///< Tune the nodes' weights.
  kChangeStrategy,  ///< Place keys by another algorithm.
  kRouteFreely,     ///< Route each request by code of one's own.
};

class Abilities {
 public:
  constexpr Abilities(std::initializer_list<Ability> abilities) {
    for (const Ability ability : abilities) bits_ |= bit_of(ability);
  }

  constexpr bool has(Ability ability) const { return (bits_ & bit_of(ability)) != 0; }
  constexpr Abilities with(Ability ability) const {
    Abilities more = *this;
    more.bits_ |= bit_of(ability);
    return more;
  }

 private:
  static constexpr unsigned bit_of(Ability ability) { return 1U << static_cast<unsigned>(ability); }

  unsigned bits_ = 0;
};

/// What the usual kinds of system admit, for SystemRules::admits.
namespace admits {

using enum Ability;

inline constexpr Abilities kDatabase{kAnswerReads, kSplitKeys, kReadCopies, kMovePartitions};
/// Clients or a proxy share keys among servers that know nothing of each other.
inline constexpr Abilities kCachePool{kAnswerReads, kSplitKeys, kCopyHotKeys, kReweigh};
inline constexpr Abilities kBalancer{kAnswerReads, kReweigh};
/// A record is appended to one partition, and nothing is read by its key.
inline constexpr Abilities kLog{kSplitKeys, kMovePartitions};
/// Workers process records, and the framework alone says which gets what.
inline constexpr Abilities kJob{kSplitKeys};
/// A bare algorithm, or a library function in a router of one's own.
inline constexpr Abilities kAnything{kAnswerReads, kSplitKeys,      kCopyHotKeys,
                                     kReadCopies,  kSpill,          kMovePartitions,
                                     kReweigh,     kChangeStrategy, kRouteFreely};

}  // namespace admits

/// What a system's own way of dealing its partitions goes by. Valid only during the call.
struct DealInputs {
  const Cluster& cluster;
  const Params& params;
  const Assignment* dumped = nullptr;  ///< The map that came with the nodes, if any did.
  /// The cluster before this resize step, and its members' partitions; both null at first.
  const Cluster* previous_cluster = nullptr;
  const Assignment* previous = nullptr;
  PartitionId partitions = 0;
  std::uint32_t copies = 1;
};

/// What a system does besides hashing. The defaults are those of a bare algorithm.
struct SystemRules {
  std::string_view node = "node";  ///< Its own words for these.
  std::string_view partition = "partition";

  /// It always has this many partitions. Its placement then picks one of them, and `deal` gives
  /// each a member.
  PartitionId partitions = 0;
  /// Or it has this many unless --partitions says otherwise. May be null.
  PartitionId (*usual_partitions)(const Params& params, const Cluster& cluster) = nullptr;
  Assignment (*deal)(const DealInputs& inputs) = nullptr;

  bool has_followers = false;  ///< Copies are on each master's own replicas, not on other members.
  Reads reads = Reads::kAny;
  /// Whether, with one copy, the keys of a node that is down go to the others. Null for yes.
  bool (*closes_up)(const Params& params) = nullptr;
  std::string_view outage;    ///< A sentence on what else happens once some keys have no live copy.
  bool hashes_names = false;  ///< So its result for a new node hangs on what that is called.
  /// What may be advised. By default anything for an algorithm, and for a real system what a
  /// database admits.
  std::optional<Abilities> admits;
};

/// For SystemRules::closes_up, where a node's keys are lost with it.
inline bool never_closes_up(const Params& /*params*/) { return false; }

struct EncodingInfo;
/// Gives a fair sample of the distinct keys that will be placed. Throws if there is none.
using KeySampler = std::function<std::vector<std::string>()>;

struct StrategyInfo {
  std::string_view name;
  std::string_view summary;
  std::vector<Param> params;
  Guarantees guarantees;
  /// The real system and version that it reproduces; empty for an algorithm, which `all` includes.
  std::string_view matches;
  SystemRules system;
  /// It needs 64 well-mixed bits, so a narrower hash is mixed before it gets there.
  bool mixes_narrow_hash = false;
  /// It reads nodes' tokens; and it cannot place a node that has none, so no default step adds one.
  bool reads_tokens = false;
  bool needs_tokens = false;
  /// Whether these parameters put a plain remainder in place of its ring. Null for never.
  bool (*takes_remainder)(const Params& params) = nullptr;
  /// The hash that it always uses. Null if it takes the chosen one.
  Hasher (*pinned_hash)(const Params& params) = nullptr;
  /// What takes the place of `pinned_hash` in a study, for a hash that follows the keys. May be
  /// null.
  Hasher (*fitted_hash)(const Params& params, const KeySampler& sample,
                        const EncodingInfo& encoding) = nullptr;
  /// Throws UsageError for a cluster or hash that it cannot serve. It runs for every step of every
  /// scenario before any work, so it builds nothing. May be null.
  void (*check)(const PlacementInputs& inputs) = nullptr;
  /// Called only with inputs that passed the check.
  std::unique_ptr<Placement> (*build)(const PlacementInputs& inputs) = nullptr;
};

using StrategyChoice = Chosen<StrategyInfo>;

/// What the descriptor says, as far as it holds with the chosen parameters.
Guarantees guarantees_of(const StrategyChoice& strategy);
bool hashes_names(const StrategyChoice& strategy);

template <class Concrete>
std::unique_ptr<Placement> make_placement(const PlacementInputs& inputs) {
  return std::make_unique<Concrete>(inputs);
}

/// The algorithms, then the real systems.
Catalog<StrategyInfo> builtin_strategies();

}  // namespace skewbench
