#include <skewbench/core/spin.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/harness/engine/counting/spreading.h>
#include <skewbench/harness/locate/hash_texts.h>
#include <skewbench/harness/locate/key_locator.h>
#include <skewbench/harness/report/tables.h>
#include <skewbench/strategies/hashes/hashes.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>

namespace skewbench {
namespace {

constexpr std::size_t kMostRowEnds = std::size_t{1} << 16;
constexpr std::size_t kRowsAtOnce = HashTexts::kMostHashes;

/// May read and write HeldBlock::kPadding bytes too many, which spares a call for each cell.
char* print_padded(std::string_view text, char* to) {
  constexpr std::size_t kPiece = HeldBlock::kPadding;
  std::memcpy(to, text.data(), kPiece);
  for (std::size_t at = kPiece; at < text.size(); at += kPiece) [[unlikely]]
    std::memcpy(to + at, text.data() + at, kPiece);
  return to + text.size();
}

/// Some hashes and encodings do, but not the default.
bool may_refuse_keys(const Layout& layout) {
  return !layout.hasher().is_same_as(hasher_of(xxh3_hash()));
}

}  // namespace

KeyLocator::KeyLocator(std::span<const Stage> stages, Output& out, Format format)
    : layouts_(build_layouts(stages)),
      later_ids_(layouts_.front().cluster().ids_in(layouts_.back().cluster())),
      columns_(columns_for(format)),
      writer_(out, format, columns_) {
  std::string sample;
  writer_.print_cells(std::array<Cell, 2>{"#", std::uint64_t{0}}, 0, sample);
  const std::size_t key = sample.find('#');
  before_key_.set([&](std::string& text) { text = sample.substr(0, key); });
  before_hash_.set(
      [&](std::string& text) { text = sample.substr(key + 1, sample.size() - key - 2); });
}

std::vector<std::string_view> KeyLocator::columns_for(Format format) const {
  std::vector<std::string_view> columns{"key", "hash", "node"};
  if (resizes()) columns.insert(columns.end(), {"node_after", "moved"});
  // A person is spared the columns that would only repeat the node.
  const Layout& first = layouts_.front();
  if (format != Format::kText || first.stage().dealt_partitions() > 0 || first.width() > 1)
    columns.insert(columns.end(), {"partition", "replicas"});
  return columns;
}

bool KeyLocator::has_spread() const {
  return held_.empty_keys() > 0 && first_to_spread(layouts_) != nullptr;
}

void KeyLocator::finish(unsigned threads) {
  held_.end_block();
  std::vector<Scratch> scratch(threads);
  if (std::ranges::any_of(layouts_, may_refuse_keys)) {
    parallel_for(held_.blocks(), threads, [&](std::size_t block, unsigned worker) {
      read_and_hash(block, scratch[worker]);
    });
  }

  // Each thread writes what it has printed, while that is in its cache, once its turn has come.
  std::atomic<std::uint64_t> turn = 0;
  const auto pass_turn = [&](std::uint64_t blocks) {
    turn += blocks;
    turn.notify_all();
  };
  parallel_for(held_.blocks(), threads, [&](std::size_t block, unsigned worker) {
    try {
      Scratch& own = scratch[worker];
      read_and_hash(block, own);
      place(own);
      own.all_plain = vectorized([text = own.block.text] { return is_plain_text(text); });
      std::size_t used = 0;
      for (std::size_t from = 0; from < own.hashes.size(); from += kRowsAtOnce)
        used = print_rows(own, from, used);
      spin_briefly([&] { return turn >= block; });
      for (std::uint64_t now = turn; now < block; now = turn) turn.wait(now);
      if (turn == block) writer_.add_printed({own.rows.data(), used});
    } catch (...) {
      pass_turn(held_.blocks());  // Past every block.
      throw;
    }
    pass_turn(1);
  });
  writer_.finish();
}

void KeyLocator::read_and_hash(std::size_t block, Scratch& scratch) const {
  held_.read(block, scratch.block);
  const Hasher& first = layouts_.front().hasher();
  const Hasher& last = layouts_.back().hasher();
  scratch.hashes.resize(scratch.block.keys.size());
  first.batch(scratch.block.keys, scratch.hashes);
  scratch.later_hashes.resize(last.is_same_as(first) ? 0 : scratch.hashes.size());
  if (!scratch.later_hashes.empty()) last.batch(scratch.block.keys, scratch.later_hashes);
}

void KeyLocator::place(Scratch& scratch) const {
  const Layout& first = layouts_.front();
  const std::span<const std::string_view> keys = scratch.block.keys;
  const std::span<const KeyHash> hashes = scratch.hashes;
  scratch.partitions.resize(keys.size());
  scratch.holders.resize(first.has_assignment() ? 0 : keys.size() * first.width());
  scratch.after.resize(keys.size());
  first.partition(keys, hashes, scratch.partitions);
  if (!first.has_assignment()) first.holders(keys, hashes, scratch.holders);
  if (resizes())
    layouts_.back().locate(scratch.later_hashes.empty() ? hashes : scratch.later_hashes,
                           scratch.after);
}

std::size_t KeyLocator::print_rows(Scratch& scratch, std::size_t from, std::size_t used) const {
  const Layout& first = layouts_.front();
  scratch.row_ends.resize(std::min<std::size_t>(
      kMostRowEnds, std::bit_ceil(first.assignment().size()) * (resizes() ? 64 : 1)));
  const std::size_t count = std::min(kRowsAtOnce, scratch.hashes.size() - from);
  const HashTexts hash_texts(std::span(scratch.hashes).subspan(from, count), first.hasher());
  // Locals, since for all the compiler knows each byte that is printed may change a member.
  const std::string_view* const keys = &scratch.block.keys[from];
  const PartitionId* const partitions = &scratch.partitions[from];
  const NodeId* const after = &scratch.after[from];
  const std::span row_ends(scratch.row_ends);
  const std::string_view before_key = before_key_.view();
  const std::string_view before_hash = before_hash_.view();
  const bool all_plain = scratch.all_plain;
  const bool is_bare = all_plain && before_key.empty() && before_hash.size() == 1;
  const char separator = before_hash[0];

  std::string& room = scratch.rows;
  char* to = room.data() + used;
  const char* room_end = room.data() + room.size();
  const auto make_room = [&](std::size_t bytes) {
    bytes += HashTexts::kRoom + HeldBlock::kPadding;
    if (bytes <= static_cast<std::size_t>(room_end - to)) [[likely]]
      return;
    used = to - room.data();
    room.resize(2 * (used + bytes));
    to = room.data() + used;
    room_end = room.data() + room.size();
  };
  for (std::size_t i = 0; i < count; ++i) {
    RowEnd& end = row_ends[(partitions[i] + after[i] * 0x9E3779B1U) & (row_ends.size() - 1)];
    if (end.partition != partitions[i] || end.after != after[i]) [[unlikely]]
      print_row_end(scratch, from + i, end);
    const std::string_view key = keys[i];
    const std::string_view last_cells = end.text.view();
    if (is_bare && starts_plain_word(key)) [[likely]] {
      make_room(key.size() + 1 + last_cells.size());
      to = print_padded(key, to);
      *to++ = separator;
    } else if (starts_plain_word(key) && (all_plain || is_plain_text(key))) {
      make_room(before_key.size() + key.size() + before_hash.size() + last_cells.size());
      to = print_padded(before_hash, print_padded(key, print_padded(before_key, to)));
    } else {
      std::string& start = scratch.odd_start;
      start.clear();
      writer_.print_cells(std::array<Cell, 2>{key, std::uint64_t{0}}, 0, start);
      make_room(start.size() + last_cells.size());
      to += start.copy(to, start.size() - 1);
    }
    to = print_padded(last_cells, hash_texts.print(i, to));
  }
  return to - room.data();
}

void KeyLocator::print_row_end(const Scratch& scratch, std::size_t key, RowEnd& end) const {
  const Layout& first = layouts_.front();
  const PartitionId partition = scratch.partitions[key];
  const bool is_shared = scratch.holders.empty();
  end.partition = is_shared ? partition : RowEnd::kOfNoPartition;
  end.after = scratch.after[key];
  const auto live = without_padding(
      is_shared ? first.live_assignment()[partition]
                : std::span(scratch.holders).subspan(key * first.width(), first.width()));
  const NodeId owner = live.empty() ? kNoNode : live[0];
  const std::string replicas = live.size() > 1 ? node_names(first.cluster(), live) : "";
  std::array<Cell, 5> row{node_cell(first.cluster(), owner)};
  std::size_t cells = 1;
  if (resizes()) {
    row[cells++] = node_cell(layouts_.back().cluster(), end.after);
    // A key that has lost its last copy has gone nowhere.
    row[cells++] = end.after != kNoNode && (owner == kNoNode || later_ids_[owner] != end.after);
  }
  row[cells++] = first.has_assignment() ? Cell(std::uint64_t{partition}) : Cell();
  row[cells] = live.size() > 1 ? Cell(replicas) : row[0];
  end.text.set([&](std::string& text) {
    writer_.print_cells(std::span(row).first(columns_.size() - 2), 2, text);
  });
}

}  // namespace skewbench
