#include <skewbench/core/byte_marks.h>
#include <skewbench/core/places_of_either.h>

namespace skewbench {
namespace {

template <std::size_t kCount>
ByteMarks marks_of_bytes(std::string_view bytes) {
  std::array<unsigned char, kCount> wanted{};
  for (std::size_t i = 0; i < kCount; ++i) wanted[i] = bytes[i % bytes.size()];
  return ByteMarks([wanted](unsigned char c) {
    bool is_wanted = false;
    for (const unsigned char byte : wanted) is_wanted |= c == byte;
    return is_wanted;
  });
}

#if defined(__x86_64__)
/// These instructions give the bits at once, which no plain loop is compiled to.
[[gnu::target("avx2")]] void mark_two_bytes(char one, char other, std::string_view text,
                                            std::uint8_t* bits) {
  const __m256i ones = _mm256_set1_epi8(one);
  const __m256i others = _mm256_set1_epi8(other);
#pragma GCC unroll 8
  for (std::size_t at = 0; at < text.size(); at += 32) {
    const std::uint32_t word = places_of_either(&text[at], ones, others);
    std::memcpy(bits + at / 8, &word, sizeof word);
  }
}
#endif

}  // namespace

ByteMarks ByteMarks::of(std::string_view bytes) {
  if (bytes.size() > 2) return marks_of_bytes<kMostBytes>(bytes);
  ByteMarks marks = marks_of_bytes<2>(bytes);
#if defined(__x86_64__)
  if (vector_level() >= VectorLevel::kAvx2) {
    marks.mark_blocks_ = [one = bytes.front(), other = bytes.back()](
                             const char* text, std::size_t blocks, std::uint8_t* bits) {
      mark_two_bytes(one, other, {text, blocks * kBlockBytes}, bits);
    };
  }
#endif
  return marks;
}

void ByteMarks::mark(std::string_view text) {
  text_ = text;
  const std::size_t blocks = text.size() / kBlockBytes;
  bits_.resize(std::max(bits_.size(), (blocks + 1) * kBlockBytes / 8 + sizeof(std::uint64_t)));
  if (blocks > 0) mark_blocks_(text.data(), blocks, bits_.data());
  std::array<char, kBlockBytes> last{};
  text.copy(last.data(), last.size(), blocks * kBlockBytes);
  mark_blocks_(last.data(), 1, &bits_[blocks * kBlockBytes / 8]);

  std::uint8_t* const end = &bits_[text.size() / 8];
  *end &= (1U << text.size() % 8) - 1;
  std::fill_n(end + 1, sizeof(std::uint64_t), 0);
}

std::size_t ByteMarks::list(std::vector<std::uint32_t>& offsets) const {
  const std::size_t words = text_.size() / 64 + 1;
  const std::uint8_t* const bits = bits_.data();
  const std::size_t count = vectorized([=] {
    std::size_t sum = 0;
    for (std::size_t i = 0; i < words; ++i) sum += std::popcount(load_word(bits + 8 * i));
    return sum;
  });
  // Each word writes a little more than the usual number, used or not, so that no branch depends on
  // how many it has.
  const std::size_t pairs = (count + count / 8) / words / 2 + 1;
  offsets.resize(std::max(offsets.size(), count + 2 * pairs + 2));
  vectorized([=, first = offsets.data() + 1] {
    const auto list_words = [&](std::size_t least_pairs) {
      std::uint32_t* next = first;
      for (std::uint32_t start = 1; start <= 64 * words; start += 64) {
        std::uint64_t word = load_word(bits + start / 8);
        std::uint32_t* out = next;
        next += std::popcount(word);
        const auto write_pair = [&] {
          for (int half = 0; half < 2; ++half, word &= word - 1)
            *out++ = start + lowest(word | std::uint64_t{1} << 63);  // Any bit saves a branch.
        };
        for (std::size_t pair = 0; pair < least_pairs; ++pair) write_pair();
        while (word != 0) [[unlikely]]
          write_pair();
      }
    };
    // Long lines have many words to a mark, and a constant saves their inner loop.
    pairs == 1 ? list_words(1) : list_words(pairs);
  });
  return count;
}

}  // namespace skewbench
