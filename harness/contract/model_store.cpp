#include <skewbench/harness/contract/model_store.h>

#include <algorithm>
#include <utility>

namespace skewbench {

using routing::KeyId;
using routing::Operation;
using routing::OperationKind;

ModelStore::ModelStore(const MitigationStack& stack, const routing::Pass& pass, const Layout& homes)
    : pass_(pass), traits_(stack.traits()), keys_(pass.keys.count()) {
  for (KeyId id = 0; id < keys_.size(); ++id)
    names_.emplace_back(pass.keys.source().names({&id, 1}).front());
  const std::vector<NodeId> holders = holders_in(homes);
  for (std::size_t i = 0; i < holders.size(); ++i) {
    if (holders[i] != kNoNode) keys_[i / homes.width()].copies[{0, holders[i]}] = 0;
  }
  for (KeyId id = 0; id < keys_.size(); ++id)
    displaced_keys_ += holders[id * homes.width()] != pass.keys.owner(id) ? 1 : 0;
  list_groups(homes);
}

std::vector<NodeId> ModelStore::holders_in(const Layout& layout) const {
  return layout.holders(std::vector<std::string_view>(names_.begin(), names_.end()));
}

void ModelStore::list_groups(const Layout& homes) {
  groups_.clear();
  for (KeyId id = 0; id < keys_.size(); ++id) {
    const std::string_view name = names_[id];
    const KeyHash hash = homes.hasher()(name);
    PartitionId partition = 0;
    homes.partition({&name, 1}, {&hash, 1}, {&partition, 1});
    groups_[partition].push_back(id);
  }
}

ContractFault ModelStore::serve(const routing::Request& request,
                                std::span<const Operation> operations,
                                const routing::Reply& reply) {
  Key& key = keys_[request.key];
  key.writes += request.is_write ? 1 : 0;
  const std::uint64_t messages =
      pass_.events.invalidations - std::exchange(messages_, pass_.events.invalidations);

  Parts read = perform(operations, request);
  const std::uint32_t scope = traits_.tier.servers > 0 ? 0 : request.client;
  if (request.is_write) {
    key.messages = messages;
    if (traits_.refreshes) key.in_front[scope] = key.writes;
    return std::nullopt;
  }
  if (read.empty()) return judge_answer(key, request, reply.stale);
  if (!read[0]) {
    return fmt::format("request {} reads {} from no node that holds it", request.position,
                       names_[request.key]);
  }
  std::uint64_t value = 0;
  for (const auto& [salt, part] : read) value += part.value_or(0);
  key.in_front[scope] = std::max(key.in_front[scope], value);
  if (value == key.writes || (value < key.writes && reply.stale)) return std::nullopt;
  return fmt::format("request {} reads {} with {} of its {} writes, and is not marked stale",
                     request.position, names_[request.key], value, key.writes);
}

ModelStore::Parts ModelStore::perform(std::span<const Operation> operations,
                                      const routing::Request& request) {
  const bool merges = traits_.state == DataPath::kReadAll;
  Parts read;
  const Operation* source = nullptr;
  Writes carried;
  for (const Operation& operation : operations) {
    const bool takes_carried = source != nullptr && source->key == operation.key;
    if (operation.key == routing::kNoKey) {
      if (operation.kind == OperationKind::kCopyOut) source = &operation;
      if (operation.kind == OperationKind::kCopyIn && takes_carried)
        move_group(*std::exchange(source, nullptr), operation);
      continue;
    }
    const Writes before = held(operation);
    switch (operation.kind) {
      case OperationKind::kRead:
        if (takes_carried && source->kind == OperationKind::kFill) {
          store(operation, carried);
          source = nullptr;
        }
        if (operation.key == request.key)
          read[operation.salt] = std::max(read[operation.salt], held(operation));
        break;
      case OperationKind::kWrite:
        // Only the request, or a front layer that keeps what is written, has the new value.
        if (traits_.refreshes || (request.is_write && operation.key == request.key))
          store(operation, merges ? before.value_or(0) + 1 : keys_[operation.key].writes);
        break;
      case OperationKind::kFill:
      case OperationKind::kCopyOut:
        source = &operation;
        carried = before;
        break;
      case OperationKind::kCopyIn:
        if (!takes_carried) break;
        store(operation, merges ? before.value_or(0) + carried.value_or(0) : carried);
        source = nullptr;
        break;
      case OperationKind::kInvalidate:
      case OperationKind::kDrop:
        store(operation, std::nullopt);
    }
  }
  return read;
}

void ModelStore::take_step(const routing::Handover& handover, std::span<const Operation> operations,
                           const Layout& from, const Layout& to) {
  for (Key& key : keys_) {
    for (const auto& [place, value] : std::exchange(key.copies, {}))
      key.copies[{place.first, handover.ids[place.second]}] = value;
  }
  perform(operations, {.key = routing::kNoKey});

  std::vector<NodeId> old_rows = holders_in(from);
  for (NodeId& node : old_rows) node = node == kNoNode ? kNoNode : handover.ids[node];
  const std::vector<NodeId> new_rows = holders_in(to);
  for (KeyId id = 0; id < keys_.size(); ++id) {
    const auto had =
        without_padding(std::span<const NodeId>(old_rows).subspan(id * from.width(), from.width()));
    const auto has = without_padding(std::span(new_rows).subspan(id * to.width(), to.width()));
    const Writes value = had.empty() ? Writes() : held({.node = had.front(), .key = id});
    for (const NodeId node : has) {
      if (std::ranges::count(had, node) == 0) store({.node = node, .key = id}, value);
    }
    std::erase_if(keys_[id].copies, [&](const auto& copy) {
      const auto [salt, node] = copy.first;
      const bool is_left = std::ranges::count(had, node) > std::ranges::count(has, node);
      return !handover.serves(node) || (salt == 0 && is_left);
    });
  }
  list_groups(to);
}

/// For a read that reached no node.
ContractFault ModelStore::judge_answer(Key& key, const routing::Request& request,
                                       bool is_called_stale) {
  const bool is_shared = traits_.tier.servers > 0;
  const auto known = key.in_front.find(is_shared ? 0 : request.client);
  const auto fault = [&](std::string_view lack) {
    return fmt::format("request {} is answered without an op, though {} {} {}", request.position,
                       is_shared ? "the tier" : "its client (there is no tier)", lack,
                       names_[request.key]);
  };
  if (known == key.in_front.end()) return fault("has never fetched");
  if (known->second == key.writes || is_called_stale) return std::nullopt;
  if (!traits_.refreshes || key.messages == 0) return fault("has not seen the last write of");
  --key.messages;
  known->second = key.writes;
  return std::nullopt;
}

ModelStore::Writes ModelStore::held(const Operation& operation) const {
  const Key& key = keys_.at(operation.key);
  const auto found = key.copies.find({operation.salt, operation.node});
  return found != key.copies.end() ? Writes(found->second) : std::nullopt;
}

void ModelStore::store(const Operation& operation, Writes value) {
  auto& copies = keys_[operation.key].copies;
  copies.erase({operation.salt, operation.node});
  if (value) copies[{operation.salt, operation.node}] = *value;
}

void ModelStore::move_group(const Operation& out, const Operation& in) {
  std::uint64_t moved = 0;
  for (const KeyId id : groups_[out.salt]) {
    Key& key = keys_[id];
    if (const auto copy = key.copies.extract({0, out.node})) {
      key.copies[{0, in.node}] = copy.mapped();
      ++moved;
    }
  }
  moved_keys_ += moved;
  if (const std::uint64_t paid = std::min(out.cost, in.cost); paid < moved && !unpaid_move_)
    unpaid_move_ = fmt::format("{} keys move for {} ops", moved, paid);
}

std::uint64_t ModelStore::extra_copies() const {
  std::uint64_t extra = 0;
  for (const Key& key : keys_) {
    const auto current = std::ranges::count_if(key.copies, [&](const auto& copy) {
      return copy.second == key.writes || traits_.state == DataPath::kReadAll;
    });
    extra += current > 1 ? current - 1 : 0;
  }
  return extra;
}

}  // namespace skewbench
