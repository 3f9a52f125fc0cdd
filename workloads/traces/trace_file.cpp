#include <skewbench/core/file_kind.h>
#include <skewbench/core/numbers.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/workloads/traces/chunks/chunk_reader.h>
#include <skewbench/workloads/traces/trace_file.h>

#include <algorithm>
#include <array>

namespace skewbench {
namespace {

constexpr std::uint32_t kLinesAtOnce = 256;

/// Appends at most `count` lines, while they are bare and end in LF or else in CRLF, as
/// `kBreakBytes` says. Returns how many. It takes them first, and then checks all at once.
template <std::uint32_t kBreakBytes>
std::size_t append_bare_lines(const char* text, const std::uint32_t* starts, std::uint32_t count,
                              bool lends_short_keys, RequestBatch& batch) {
  const auto key_bytes = [starts](std::size_t lines) {
    return starts[kBreakBytes * lines] - starts[0] - kBreakBytes * lines;
  };
  while (batch.text_used + key_bytes(count) > batch.most_text) count /= 2;

  const auto key_at = [text, starts](std::size_t line) {
    const std::uint32_t start = starts[kBreakBytes * line];
    return std::string_view(text + start, starts[kBreakBytes * (line + 1)] - start - kBreakBytes);
  };
  std::uint32_t longest = 0;
  for (std::size_t i = 0; lends_short_keys && i < count; ++i)
    longest = std::max(longest, static_cast<std::uint32_t>(key_at(i).size()));

  // The three bytes before each line, and its first.
  std::array<std::uint32_t, kLinesAtOnce + 1> edges;
  std::string_view* const keys = batch.keys.data() + batch.size;
  if (lends_short_keys && longest <= sizeof(KeyWords)) {
    for (std::size_t i = 0; i < count; ++i) keys[i] = key_at(i);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i)
      edges[i] = load_word<std::uint32_t>(text + starts[kBreakBytes * i] - 3);
  } else {
    char* copy = batch.text.data() + batch.text_used;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view key = key_at(i);
      edges[i] = load_word<std::uint32_t>(key.begin() - 3);
      copy_padded_key(key, copy);
      keys[i] = {copy, key.size()};
      copy += key.size();
    }
  }
  edges[count] = load_word<std::uint32_t>(text + starts[kBreakBytes * std::size_t{count}] - 3);

  std::uint32_t bare = count;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t first = edges[i] >> 24;
    const std::uint32_t end = (edges[i + std::size_t{1}] & 0xFFFFFF) >> 8 * (2 - kBreakBytes);
    const bool is_bare = (first > ' ') & (first != 0xEF) & ((end & 0xFF) > ' ') &
                         (end >> 8 == (kBreakBytes == 1 ? '\n' : '\n' << 8 | '\r'));
    bare = std::min(bare, i | -std::uint32_t{is_bare});
  }
  batch.size += bare;
  batch.text_used += key_bytes(bare);
  return bare;
}

}  // namespace

// A batch never has room for a key that is past the limit, so make_room() sees every such key.
static_assert(kBlockKeys * RequestBatch::kTextPerRow <= kMaxKeyBytes);

static_assert(LineReader::kLongestLineAhead <= kMaxKeyBytes);
static_assert(kKeyPadding <= InputBuffer::kPadding);

TraceFile::TraceFile(ByteSource& source, RequestBatch& batch, std::function<void()> take,
                     ChunkReader* chunks)
    : input_(source),
      start_(std::make_shared<FileStart>(input_)),
      batch_(&batch),
      take_(std::move(take)),
      chunks_(chunks) {}

TraceFile::TraceFile(const TraceFile& whole, std::function<void()> take)
    : wants_clients(whole.wants_clients),
      recorded(whole.recorded),
      input_(std::string_view()),
      start_(whole.start_),
      take_(std::move(take)),
      is_chunk_(true),
      is_text_(true) {}

LineReader& TraceFile::lines(bool any_bytes) {
  if (!is_text_) (any_bytes ? refuse_known_binary : require_text)(start_->bytes);
  is_text_ = true;
  return lines_;
}

void TraceFile::add_bare_lines() {
  if (!batch_->is_plain() || time_ != kNoTime) return;
  const std::size_t break_bytes =
      lines_.line_break().ends_with('\n') ? lines_.line_break().size() : 0;
  // Few at first, so that little is checked in vain where odd lines are many.
  for (std::size_t wanted = 8; break_bytes > 0;
       wanted = std::min<std::size_t>(4 * wanted, kLinesAtOnce)) {
    const LineReader::Ahead ahead = lines_.ahead();
    if (ahead.starts[0] < 3) return;
    const auto most = std::min<std::uint64_t>({wanted, (ahead.starts.size() - 1) / break_bytes,
                                               batch_->most_rows - batch_->size, ~sums_.requests});
    const std::size_t added = vectorized([=, lends = lends_short_keys_, batch = batch_] {
      const std::uint32_t* const starts = ahead.starts.data();
      return break_bytes == 1 ? append_bare_lines<1>(ahead.text, starts, most, lends, *batch)
                              : append_bare_lines<2>(ahead.text, starts, most, lends, *batch);
    });
    lines_.pass_alike(added, break_bytes);
    sums_.requests += added;
    if (added < wanted) return;
  }
}

void TraceFile::read_rest(const std::function<void()>& read_in_order,
                          const std::function<ChunkGuess(TraceFile& chunk)>& guess_for) {
  if (chunks_ == nullptr || input_.exhausted()) return read_in_order();
  chunks_->read_rest(*this, read_in_order, guess_for);
}

// A chunk whose first row would take its time from the row before has given up recording times.
bool TraceFile::admits(const TraceFile& chunk) const {
  return chunk.recorded.times == recorded.times && chunk.sums_.requests <= ~sums_.requests &&
         chunk.sums_.bytes <= ~sums_.bytes;
}

void TraceFile::join(const TraceFile& chunk) {
  lines_.count_lines(chunk.lines_.number());
  sums_.requests += chunk.sums_.requests;
  sums_.writes += chunk.sums_.writes;
  sums_.bytes += chunk.sums_.bytes;
  if (chunk.time_ != kNoTime) time_ = chunk.time_;
  for (const Note& note : chunk.notes_) {
    tally(note.text, note.count);
    if (note.is_shown) this->note(note.text);
  }
}

TraceFile::Note& TraceFile::find_note(std::string_view text) {
  const auto found = std::ranges::find(notes_, text, &Note::text);
  return found != notes_.end() ? *found : notes_.emplace_back(Note{std::string(text)});
}

FileFindings TraceFile::findings() const {
  FileFindings found{recorded, capture, sums_};
  for (const Note& note : notes_) {
    if (note.is_shown || note.count > 0) found.notes.emplace_back(note.text, note.count);
  }
  return found;
}

void TraceFile::flush() {
  if (batch_->size == 0) return;
  if (batch_->times[0] == kNoTime) recorded.times = false;
  batch_->recorded = recorded;
  take_();
  batch_->clear();
}

void TraceFile::refuse_sums() const { fail("{}", TraceSums::kTooLarge); }

void TraceFile::make_room(std::string_view key) {
  if (key.size() > kMaxKeyBytes) {
    fail("a key of {} bytes is past the limit of {}", with_commas(key.size()),
         readable_bytes(kMaxKeyBytes));
  }
  flush();
  batch_->make_room(key);
}

}  // namespace skewbench
