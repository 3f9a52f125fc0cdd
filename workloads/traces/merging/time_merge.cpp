#include <skewbench/workloads/traces/merging/time_merge.h>

#include <algorithm>
#include <bit>

namespace skewbench {
namespace {

/// For all windows on held rows together. Each refill is a system call, so they are not tiny.
constexpr std::size_t kMergeWindowBytes = std::size_t{1536} << 10;
constexpr std::size_t kSmallestMergeWindow = 1024;
constexpr std::uint64_t kNoRank = UINT64_MAX;

void keep_common_columns(Recorded& columns, const Recorded& other) {
  columns.sizes &= other.sizes;
  columns.operations &= other.operations;
  columns.times &= other.times;
  columns.piles_up &= other.piles_up;
}

}  // namespace

TimeMerge::TimeMerge(BatchPipe& pipe, std::size_t parts)
    : pipe_(pipe),
      window_(
          std::clamp(kMergeWindowBytes / parts, kSmallestMergeWindow, InputBuffer::kDefaultBytes)),
      cursors_(parts),
      cursor_bits_(static_cast<int>(std::bit_width(parts - 1))),
      ranks_(std::size_t{2} << cursor_bits_, kNoRank) {}

bool TimeMerge::PartCursor::leaves_out_row() const {
  const TraceRow row = reader->row();
  const auto holds_it = [&](const TimeSpan& span) { return span.holds(row.time); };
  if (!holds_it(part->counted)) {
    part->uncounted.requests += row.count;
    part->uncounted.writes += row.write ? row.count : 0;
    return true;
  }
  if (!row.write || std::ranges::none_of(part->repeated, holds_it)) return false;
  part->repeated_writes += row.count;
  return true;
}

inline bool TimeMerge::PartCursor::advance() {
  while (reader->next()) {
    if (whole.holds(reader->time()) || !leaves_out_row()) return true;
  }
  reader.reset();
  return false;
}

/// A time before the base is that of a log that steps back, and is due at once. Times too late for
/// a rank all get the last one, until rebase().
inline std::uint64_t TimeMerge::rank_of(std::size_t cursor, std::int64_t time) const {
  const std::uint64_t latest = UINT64_MAX >> cursor_bits_;
  std::uint64_t since = static_cast<std::uint64_t>(time) - base_;
  if (time < base_ || since > latest) [[unlikely]]
    since = time < base_ ? 0 : latest;
  return since << cursor_bits_ | cursor;
}

/// Returns the lowest rank of all.
inline std::uint64_t TimeMerge::enter(std::size_t cursor, std::uint64_t rank) {
  std::uint64_t* const ranks = ranks_.data();
  for (std::size_t at = (std::size_t{1} << cursor_bits_) + cursor; at > 1; at /= 2) {
    ranks[at] = rank;
    rank = std::min(rank, ranks[at ^ 1]);
  }
  return ranks[1] = rank;
}

void TimeMerge::rebase() {
  base_ = kEndOfTime;
  for (const PartCursor& cursor : std::span(cursors_).first(cursors_used_)) {
    if (cursor.reader) base_ = std::min(base_, cursor.reader->time());
  }
  for (std::size_t number = 0; number < cursors_used_; ++number) {
    const PartCursor& cursor = cursors_[number];
    if (cursor.reader) enter(number, rank_of(number, cursor.reader->time()));
  }
}

void TimeMerge::add(TracePart& part) {
  if (part.held.empty()) return;
  keep_common_columns(columns_, part.found.recorded);
  const std::size_t number = cursors_used_++;
  PartCursor& cursor = cursors_[number];
  cursor.part = &part;
  if (part.repeated.empty()) cursor.whole = part.counted;
  cursor.reader.emplace(part.held, window_);
  if (!cursor.advance()) return;
  ++cursors_with_rows_;
  if (cursor.reader->time() < base_) rebase();
  enter(number, rank_of(number, cursor.reader->time()));
}

[[gnu::always_inline]] inline void TimeMerge::play_row(const TraceRow& row) {
  if (!pipe_.batch().has_room(row.key)) [[unlikely]] {
    const std::size_t text_bytes = pipe_.batch().text_used;
    send();
    if (pipe_.pool().threads() > 1) reclaim(pipe_.batch(), text_bytes);
    pipe_.batch().make_room(row.key);
  }
  // The key is in another batch or in an InputBuffer.
  static_assert(kKeyPadding <= InputBuffer::kPadding);
  copy_padded_key(row.key, pipe_.batch().append_but_key(row));
}

void TimeMerge::play_held(std::int64_t until) {
  const std::uint64_t cursor_mask = (std::uint64_t{1} << cursor_bits_) - 1;
  for (std::uint64_t rank = ranks_[1]; cursors_with_rows_ > 0;) {
    if (rank >= ~cursor_mask) [[unlikely]] {
      rebase();
      rank = ranks_[1];
    }
    const std::size_t number = rank & cursor_mask;
    PartCursor& cursor = cursors_[number];
    if (cursor.reader->time() > until) return;
    play_row(cursor.reader->row());
    if (cursor.advance()) {
      rank = enter(number, rank_of(number, cursor.reader->time()));
    } else {
      rank = enter(number, kNoRank);
      --cursors_with_rows_;
    }
  }
}

void TimeMerge::play(RequestBatch& batch, std::size_t rows) {
  keep_common_columns(columns_, batch.recorded);
  if (cursors_with_rows_ == 0 && rows == batch.size &&
      batch.keys.size() == pipe_.batch().keys.size()) {
    send();
    std::swap(batch, pipe_.batch());
    send();
    // One thread is done with it, and had best fill again what it still has in its cache.
    if (pipe_.pool().threads() == 1) std::swap(batch, pipe_.batch());
    return;
  }
  for (std::size_t i = 0; i < rows; ++i) {
    play_held(batch.times[i]);
    play_row(batch.row(i));
  }
}

void TimeMerge::drain() {
  play_held(kEndOfTime);
  send();
}

void TimeMerge::send() {
  if (pipe_.batch().size == 0) return;
  pipe_.batch().recorded = columns_;
  pipe_.send();
}

}  // namespace skewbench
