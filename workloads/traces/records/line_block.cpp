#include <skewbench/core/places_of_either.h>
#include <skewbench/workloads/traces/records/find_first.h>
#include <skewbench/workloads/traces/records/line_block.h>

#include <functional>

namespace skewbench {
namespace {

constexpr std::size_t kMostKeptBytes = std::size_t{32} << 10;

void load_words(const ForEachLine<const char*>& places, std::size_t back, std::size_t count,
                ForEachLine<std::uint64_t>& words) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) words[i] = load_word(places[i] - back);
}

#if defined(__x86_64__)
/// A bit for each of the first 64 bytes of each cell that is `one` or `other`.
[[gnu::target("avx512bw")]] void mark_cells(const Cells& cells, std::size_t count, char one,
                                            char other, ForEachLine<std::uint64_t>& marks) {
  const __m512i ones = _mm512_set1_epi8(one);
  const __m512i others = _mm512_set1_epi8(other);
  if (one == other) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i)
      marks[i] = _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(cells.starts[i]), ones);
    return;
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    const __m512i text = _mm512_loadu_si512(cells.starts[i]);
    marks[i] =
        _kor_mask64(_mm512_cmpeq_epi8_mask(text, ones), _mm512_cmpeq_epi8_mask(text, others));
  }
}

/// Sets the heads and stops. For AVX2, whose vectors cannot count bits.
[[gnu::target("avx2,bmi")]] void cut_by_line(Cells& cells, const Cells& lines, std::size_t count,
                                             char one, char other) {
  ForEachLine<std::uint64_t> marks;
  const __m256i ones = _mm256_set1_epi8(one);
  const __m256i others = _mm256_set1_epi8(other);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    cells.heads[i] = load_word(cells.starts[i]);
    marks[i] = places_of_either(cells.starts[i], ones, others);
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    const char* const start = cells.starts[i];
    const char* const marked = start + _tzcnt_u64(marks[i]);
    cells.stops[i] = std::min(marked, +lines.stops[i]);
    if (marks[i] == 0 && lines.stops[i] - start > 32) [[unlikely]]
      cells.stops[i] = find_first(start + 32, lines.stops[i], one, other);
  }
}
#endif

}  // namespace

ForEachLine<const char*> Cells::empty_places() {
  static constexpr std::array<char, 2 * InputBuffer::kPadding> kBlank{};
  ForEachLine<const char*> places;
  places.fill(&kBlank[InputBuffer::kPadding]);
  return places;
}

bool LineBlock::look_ahead(LineReader& reader) {
  lines_before_ = reader.number();
  size = reader.look_ahead(lines.starts, lines.stops);
  cursors = lines.starts;
  for (std::size_t first = 0; first < kBlockLines; first += 64)
    odd_[first / 64] = size >= first + 64 ? 0 : UINT64_MAX << (std::max(size, first) - first);
  kept_bytes_ = LineReader::kBytesBeforeLineAhead;
  load_words(lines.starts, 0, size, lines.heads);
  // The reader drops a byte order mark.
  mend_unless([this](std::size_t i) { return byte_at(lines.heads[i], 0) != 0xEF; },
              [this](std::size_t i) { mark_odd(i); });
  return size > 0;
}

std::size_t LineBlock::next_odd(std::size_t line) const {
  for (; line < kBlockLines; line += 64 - line % 64) {
    if (const std::uint64_t bits = odd_[line / 64] >> line % 64)
      return line + std::countr_zero(bits);
  }
  return kBlockLines;
}

// Each loop has a short chain of steps, or the processor could overlap only a few lines.
void LineBlock::cut(Cells& cells, char stop, char other_stop, std::int64_t reach) {
  vectorized([this, &cells] {
    for (std::size_t i = 0; i < kBlockLines; ++i)
      cells.starts[i] = std::min(+cursors[i], +lines.stops[i]);
  });
  const auto is_short = [&](std::size_t i) {
    const char* const start = cells.starts[i];
    return find_first(start, lines.stops[i], stop, other_stop) - start + reach <= 8;
  };
  const VectorLevel level = vector_level();
  const bool are_short = level != VectorLevel::kPlain && is_short(0) && is_short(size / 2);
#if defined(__x86_64__)
  if (level == VectorLevel::kAvx2 && !are_short) {
    cut_by_line(cells, lines, size, stop, other_stop);
    return load_ends(cells, 1);
  }
#endif
  load_words(cells.starts, 0, size, cells.heads);
  if (are_short) return cut_short(cells, stop, other_stop, reach);
#if defined(__x86_64__)
  if (level == VectorLevel::kAvx512) {
    mark_cells(cells, size, stop, other_stop, words);
    return cut_at_marks(cells, stop, other_stop);
  }
#endif
  for (std::size_t i = 0, count = size; i < count; ++i)
    cells.stops[i] = find_first(cells.starts[i], lines.stops[i], stop, other_stop);
  load_ends(cells, 1);
}

/// For a column whose heads mostly hold all that is wanted.
void LineBlock::cut_short(Cells& cells, char stop, char other_stop, std::int64_t reach) {
  const auto is_short = [=, this, &cells, one = each_byte(stop),
                         other = each_byte(other_stop)](std::size_t i) {
    const std::uint64_t head = cells.heads[i];
    const std::int64_t place = first_of(zero_bytes(head ^ one) | zero_bytes(head ^ other));
    const std::int64_t cell_size = std::min(+place, lines.stops[i] - cells.starts[i]);
    cells.stops[i] = cells.starts[i] + cell_size;
    words[i] = cell_size == 0 ? head << 8 : head >> ((8 * cell_size - 8) & 63);
    return cell_size + reach <= 8;
  };
  mend_unless(is_short, [&](std::size_t i) {
    cells.stops[i] = find_first(cells.stops[i], lines.stops[i], stop, other_stop);
    words[i] = load_word(cells.stops[i] - 1);
  });
}

/// For `words` that mark_cells() has set.
void LineBlock::cut_at_marks(Cells& cells, char stop, char other_stop) {
  const auto is_near = [this, &cells](std::size_t i) {
    const std::uint64_t marks = words[i] | std::uint64_t{1} << 63;
    const std::int64_t place = 63 - __builtin_clzll(marks & -marks);
    const std::int64_t cell_size = std::min(+place, lines.stops[i] - cells.starts[i]);
    cells.stops[i] = cells.starts[i] + cell_size;
    return cell_size < 63;
  };
  mend_unless(is_near, [&](std::size_t i) {
    cells.stops[i] = find_first(cells.stops[i], lines.stops[i], stop, other_stop);
  });
  load_ends(cells, 1);
}

void LineBlock::load_ends(const Cells& cells, std::size_t back) {
  load_words(cells.stops, back, size, words);
}

Cells& LineBlock::column(RecordField field) {
  const std::size_t place = std::ranges::find(fields_, field) - fields_.begin();
  if (place == fields_.size()) {
    columns_.reserve(sizeof(Record) / sizeof(std::string_view) + 1);  // So that none moves.
    columns_.emplace_back();
    fields_.push_back(field);
  }
  return columns_[place];
}

const Cells* LineBlock::find(RecordField field) const {
  const std::size_t place = std::ranges::find(fields_, field) - fields_.begin();
  return place < fields_.size() ? &columns_[place] : nullptr;
}

const Record& LineBlock::record(std::size_t line) {
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i] != nullptr) record_.*fields_[i] = columns_[i][line];
  }
  return record_;
}

void LineBlock::keep(Cells& cells, std::size_t line, std::string_view text) {
  const std::less_equal<> in_order;
  if (in_order(lines.starts[line], text.begin()) && in_order(text.end(), lines.stops[line]))
    return cells.set(line, text);
  if (text.size() > kMostKeptBytes - kept_bytes_) return mark_odd(line);
  kept_.resize(kMostKeptBytes + InputBuffer::kPadding);
  char* const copy = &kept_[kept_bytes_];
  kept_bytes_ += text.copy(copy, text.size());
  cells.set(line, {copy, text.size()});
}

}  // namespace skewbench
