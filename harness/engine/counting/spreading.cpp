#include <skewbench/core/random.h>
#include <skewbench/harness/engine/counting/spreading.h>

#include <algorithm>
#include <numeric>

namespace skewbench {
namespace {

/// Makes blocks from the rows of another, whole or in parts.
class RowCopier {
 public:
  RowCopier(const KeyBlock& from, const BlockSink& sink) : from_(from), sink_(sink) {}

  /// Part `part` of `parts`, which add up to the row exactly.
  void add(std::size_t row, std::string_view key, std::uint64_t part = 0, std::uint64_t parts = 1) {
    const auto copy = [&](std::span<const std::uint64_t> column, std::vector<std::uint64_t>& to) {
      if (!column.empty()) to.push_back(column[row] / parts + (part < column[row] % parts));
    };
    keys_.push_back(key);
    copy(from_.requests, requests_);
    copy(from_.bytes, bytes_);
    copy(from_.writes, writes_);
    if (!from_.times.empty()) times_.push_back(from_.times[row]);
    if (keys_.size() == kBlockKeys) flush();
  }

  void add_turns(std::size_t row, std::uint64_t& turn) {
    const auto parts = std::clamp<std::uint64_t>(from_.requests[row], 1, kEmptyKeyTurns);
    for (std::uint64_t part = 0; part < parts; ++part)
      add(row, empty_key_turn(turn++), part, parts);
  }

  void flush() {
    if (keys_.empty()) return;
    sink_({.keys = keys_,
           .requests = requests_,
           .bytes = bytes_,
           .writes = writes_,
           .times = times_,
           .in_key_sample = false,
           .partial = true});
    keys_.clear();
    requests_.clear();
    bytes_.clear();
    writes_.clear();
    times_.clear();
  }

 private:
  const KeyBlock& from_;
  const BlockSink& sink_;
  std::vector<std::string_view> keys_;
  std::vector<std::uint64_t> requests_;
  std::vector<std::uint64_t> bytes_;
  std::vector<std::uint64_t> writes_;
  std::vector<std::int64_t> times_;
};

/// The turns are further keys, after those of the replay inside.
class SpreadReplay final : public ReplayView {
 public:
  SpreadReplay(const Replay& inner, KeyIndex empty)
      : ReplayView(inner), empty_(empty), first_turn_(inner.key_count()) {}

  KeyIndex key_count() const override { return first_turn_ + kEmptyKeyTurns; }
  KeyIndex distinct_keys() const override { return first_turn_; }

  void read_keys(std::uint64_t position, std::span<KeyIndex> keys) const override {
    ReplayView::read_keys(position, keys);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      // At random, as the clients do: a pattern in the trace must not fall in with the turns.
      if (keys[i] == empty_) keys[i] = first_turn_ + mix(position + i) % kEmptyKeyTurns;
    }
  }

  std::vector<double> request_sizes() const override {
    std::vector<double> sizes = ReplayView::request_sizes();
    if (!sizes.empty()) sizes.resize(key_count(), double{sizes[empty_]});
    return sizes;
  }

  void name_keys(std::span<const KeyIndex> keys, KeyNames& names) const override {
    std::vector<KeyIndex> plain(keys.begin(), keys.end());
    for (KeyIndex& key : plain) key = key >= first_turn_ ? empty_ : key;
    ReplayView::name_keys(plain, names);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys[i] >= first_turn_) names.keys[i] = empty_key_turn(keys[i] - first_turn_);
    }
  }

  std::vector<KeyShare> true_shares(std::uint64_t position, double least) const override {
    std::vector<KeyShare> shares = ReplayView::true_shares(position, least);
    std::erase_if(shares, [&](const KeyShare& hot) { return hot.key == empty_; });
    return shares;
  }

 private:
  KeyIndex empty_;
  KeyIndex first_turn_;
};

/// The number of keys if none is empty.
std::size_t first_empty(std::span<const std::string_view> keys) {
  return std::ranges::find(keys, std::string_view()) - keys.begin();
}

}  // namespace

const Layout* first_to_spread(std::span<const Layout> layouts) {
  for (const Layout& layout : layouts) {
    if (layout.hasher().spreads_empty) return &layout;
  }
  return nullptr;
}

std::uint64_t spread_counted(const KeyBlock& block, const BlockSink& sink) {
  if (first_empty(block.keys) == block.keys.size()) {
    sink(block);
    return 0;
  }
  std::uint64_t taken = 0;
  std::vector requests(block.requests.begin(), block.requests.end());
  std::vector bytes(block.bytes.begin(), block.bytes.end());
  std::vector writes(block.writes.begin(), block.writes.end());
  RowCopier copier(block, sink);
  std::uint64_t turn = 0;
  for (std::size_t row = 0; row < block.keys.size(); ++row) {
    if (!block.keys[row].empty()) continue;
    copier.add_turns(row, turn);
    taken += requests[row];
    for (auto* column : {&requests, &bytes, &writes}) {
      if (!column->empty()) (*column)[row] = 0;
    }
  }
  copier.flush();
  KeyBlock rest = block;
  rest.requests = requests;
  rest.bytes = bytes;
  rest.writes = writes;
  sink(rest);
  return taken;
}

void spread_ordered(const KeyBlock& block, std::uint64_t& turn, const BlockSink& sink) {
  if (first_empty(block.keys) == block.keys.size()) return sink(block);
  RowCopier copier(block, sink);
  for (std::size_t row = 0; row < block.keys.size(); ++row) {
    if (block.keys[row].empty()) {
      copier.add_turns(row, turn);
    } else {
      copier.add(row, block.keys[row]);
    }
  }
  copier.flush();
}

std::unique_ptr<Replay> spread_replay(const Replay& replay) {
  std::vector<KeyIndex> keys;
  KeyNames names;
  for (std::size_t first = 0; first < replay.key_count(); first += kBlockKeys) {
    keys.resize(std::min(kBlockKeys, replay.key_count() - first));
    std::iota(keys.begin(), keys.end(), static_cast<KeyIndex>(first));
    replay.name_keys(keys, names);
    const std::size_t empty = first_empty(std::span(names.keys).first(keys.size()));
    if (empty < keys.size()) return std::make_unique<SpreadReplay>(replay, keys[empty]);
  }
  return nullptr;
}

}  // namespace skewbench
