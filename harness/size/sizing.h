#pragma once

#include <skewbench/harness/engine/counting/interval.h>
#include <skewbench/harness/study/study.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace skewbench {

/// Each size is counted in full, so the search ends here.
inline constexpr NodeId kMostSizedNodes = 2000;

enum class Survive : std::uint8_t { kNone, kNode, kZone };

inline constexpr std::array<std::string_view, 3> kSurviveNames{"none", "node", "zone"};

struct SizeGoal {
  double utilization = 0.7;
  Survive survive = Survive::kNone;

  /// Rounding must not decide a node that is exactly at the goal.
  bool allows(double used) const { return used <= utilization * (1 + 1e-11); }
};

/// One thing that a node can run out of.
struct NodeLimit {
  std::string_view option;
  Measure measure;
  std::optional<double> Units::* amount;
};

inline constexpr std::array kNodeLimits{
    NodeLimit{"node-rate", Measure::kRequests, &Units::node_rate},
    NodeLimit{"node-memory", Measure::kStored, &Units::node_memory}};

/// The fewest nodes that will do, and the fullest of them at its worst.
struct EnoughNodes {
  NodeId nodes = 0;
  double utilization = 0;
  NodeLimit limit;
  std::string fullest;
  std::optional<change::Fail> failure;  ///< Unless it is fullest with all nodes up.
  NodeId lower_bound = 0;               ///< With fewer, even a perfect spread is too much.
};

/// Load that no placement can split, and that is too much for the largest node that can get it.
struct TooHeavy {
  enum Kind : std::uint8_t { kKey, kTag, kPartition };

  Kind kind = kKey;
  std::string name;                    ///< `user:1`, `{tenant}` or `slot 42`.
  std::optional<std::string> top_key;  ///< Of a partition.
  double utilization = 0;              ///< Of that node, if it had nothing else.
  NodeLimit limit;
  bool needs_failure = false;  ///< That is once a failure has left it fewer copies to read from.
};

/// A failure leaves keys without a copy, whatever the number of nodes.
struct Lacking {
  std::string_view what;  ///< `copies` or `zones`.
  std::string why;        ///< With what to do about it.
};

/// A window in which some node gets more requests a second than the mean load and chance explain.
struct Rush {
  Interval interval;
  std::optional<double> time;  ///< Seconds from the first request of all to its own first.
  double pace = 1;             ///< Its rate over the mean rate.
};

struct Sizing {
  SizeGoal goal;
  Stage start;
  std::optional<NodeId> nodes_now;  ///< With a cluster file.
  std::variant<EnoughNodes, TooHeavy, Lacking> answer;
  std::optional<Rush> rush;   ///< If the answer's utilization is that of one.
  NodeId nodes_for_mean = 0;  ///< The fewest that would do without any rush; 0 if unknown.
  std::vector<std::string> notes;
};

/// Tries each number of nodes from a lower bound up, since more nodes may have a higher peak. A
/// number stands for what `--nodes` makes of it or, with a cluster file, `--resize`. The study has
/// one scenario, with a limit in its units and no nodes or steps. Throws UsageError if the answer
/// lies past kMostSizedNodes.
Sizing find_size(Study study, const SizeGoal& goal, const Catalogs& catalogs,
                 const Resources& resources);

}  // namespace skewbench
