#pragma once

#include <skewbench/core/memory_budget.h>
#include <skewbench/model/assignment.h>
#include <skewbench/model/serving.h>
#include <skewbench/strategies/key_encoding.h>
#include <skewbench/strategies/placement.h>

#include <memory>
#include <string>
#include <vector>

namespace skewbench {

/// A Move as a plan's file has it.
struct NamedMove {
  PartitionId partition = 0;
  std::string from;
  std::string to;
  Move::Kind kind = Move::Kind::kReplica;
  std::uint64_t line = 0;
};

/// Everything that decides where keys go, at one step of a scenario. Cheap to copy.
struct Stage {
  std::shared_ptr<const Cluster> cluster;
  StrategyChoice strategy;
  HashChoice hash;                               ///< Unused if the strategy pins its own.
  std::shared_ptr<const EncodingInfo> encoding;  ///< Null means text.
  std::string change;  ///< The resize step that led here; empty at step 0.

  /// The strategy picks one of this many partitions, which are dealt to the nodes. With 0 it picks
  /// a node, unless its system has partitions of its own.
  PartitionId partitions = 0;
  Dealing dealing = Dealing::kRoundRobin;
  std::uint32_t copies = 1;
  Reads reads = Reads::kPrimary;

  bool ignores_tags = false;  ///< Keys are hashed as if they had been written without hash tags.
  /// From 2 on the placement sees the nodes under other names, and so lays them out anew.
  std::uint32_t layout = 1;

  bool is_failure = false;
  bool holds_still = false;  ///< This step deals nothing again, though the nodes may change.
  std::shared_ptr<const std::vector<NamedMove>> moves;  ///< Applied after that; may be null.
  std::shared_ptr<const Hasher> fitted_hash;  ///< From StrategyInfo::fitted_hash; may be null.

  /// The pinned hash or else the chosen one, with the key encoding.
  Hasher hasher() const;
  /// The same without the encoding.
  Hasher plain_hasher() const;

  /// How many partitions are dealt to the nodes; 0 if keys go straight to nodes.
  PartitionId dealt_partitions() const;
  /// Whether the keys of a node that is down go to others. Otherwise only their other copies serve.
  bool closes_up() const;
  /// Whether reads reach more than the primary.
  bool spreads_reads() const { return copies > 1 && reads != Reads::kPrimary; }

  /// What the placement chooses among: the members that it can use, or else the partitions.
  std::shared_ptr<const Cluster> places() const;
};

/// The stage with this many copies, any one of which answers a read. Throws UsageError if its reads
/// already go to the copies in another way.
Stage with_read_copies(Stage stage, std::uint32_t copies);

/// Throws UsageError if the strategy cannot serve the stage. Builds nothing, but claims what
/// building would take from `memory`, if that is given.
void check_stage(const Stage& stage, const Stage* previous = nullptr,
                 MemoryBudget* memory = nullptr);

/// Whether the strategy of `previous`, which may be null, goes on at `stage` with its history.
bool continues(const Stage& stage, const Stage* previous);

}  // namespace skewbench
