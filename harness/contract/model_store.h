#pragma once

#include <skewbench/strategies/contract/findings.h>
#include <skewbench/strategies/mitigations/mitigation.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// What each node and each front layer can know of each key, worked out from the operations alone.
/// A value is the number of writes that it reflects.
class ModelStore {
 public:
  /// Every key starts where `homes` puts it. Keeps the reference to the pass.
  ModelStore(const MitigationStack& stack, const routing::Pass& pass, const Layout& homes);

  /// Carries out a request's operations. It is a fault if a read's answer cannot have been the last
  /// write and the reply does not say so.
  ContractFault serve(const routing::Request& request,
                      std::span<const routing::Operation> operations, const routing::Reply& reply);

  /// Carries out a step's operations, and then its migration: a key's new holders get what its
  /// first old one has, and those that it leaves drop it. A failure is taken to be made good in the
  /// same way.
  void take_step(const routing::Handover& handover, std::span<const routing::Operation> operations,
                 const Layout& from, const Layout& to);

  /// The first value that went from node to node for less than an op at each end.
  const ContractFault& unpaid_move() const { return unpaid_move_; }
  /// Up-to-date values on the nodes, beyond one for each key.
  std::uint64_t extra_copies() const;
  /// Keys that moved with their group.
  std::uint64_t moved_keys() const { return moved_keys_; }
  /// Keys that started away from their owner.
  std::uint64_t displaced_keys() const { return displaced_keys_; }

 private:
  using Writes = std::optional<std::uint64_t>;
  struct Key {
    std::uint64_t writes = 0;
    std::map<std::pair<std::uint32_t, NodeId>, std::uint64_t> copies;  // By sub-key and node.
    std::map<std::uint32_t, std::uint64_t> in_front;                   // By client, or all under 0.
    std::uint64_t messages = 0;  // Those of the last write that no client is known to have had.
  };

  /// The newest value that was read of each sub-key.
  using Parts = std::map<std::uint32_t, Writes>;

  Parts perform(std::span<const routing::Operation> operations, const routing::Request& request);
  /// For each key, a row of Layout::width().
  std::vector<NodeId> holders_in(const Layout& layout) const;
  void list_groups(const Layout& homes);
  Writes held(const routing::Operation& operation) const;
  void store(const routing::Operation& operation, Writes value);
  void move_group(const routing::Operation& out, const routing::Operation& in);
  ContractFault judge_answer(Key& key, const routing::Request& request, bool is_called_stale);

  const routing::Pass& pass_;
  MitigationTraits traits_;
  std::vector<std::string> names_;
  std::vector<Key> keys_;
  std::map<PartitionId, std::vector<routing::KeyId>> groups_;  // The keys that move together.
  std::uint64_t messages_ = 0;
  std::uint64_t moved_keys_ = 0;
  std::uint64_t displaced_keys_ = 0;
  ContractFault unpaid_move_;
};

}  // namespace skewbench
