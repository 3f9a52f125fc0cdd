#pragma once

#include <skewbench/core/load_word.h>

#include <algorithm>
#include <bit>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace skewbench {

/// The first of `bytes` from `at` up to `end`; otherwise `end`. The text is padded as an
/// InputBuffer is. For a short field it takes a few instructions and one branch.
template <class... Bytes>
[[gnu::always_inline]] inline const char* find_first(const char* at, const char* end,
                                                     Bytes... bytes) {
  using Vector [[gnu::vector_size(16)]] = char;
  while (true) {
    Vector text;
    std::memcpy(&text, at, sizeof text);
    const auto found = ((text == bytes) | ...);
#if defined(__SSE2__)
    const unsigned place =
        __builtin_ctz(_mm_movemask_epi8(std::bit_cast<__m128i>(found)) | 1 << 16);
#else
    const auto* const halves = reinterpret_cast<const char*>(&found);
    const unsigned low = std::countr_zero(load_word(halves));
    const unsigned place = (low < 64 ? low : low + std::countr_zero(load_word(halves + 8))) / 8;
#endif
    const char* const stop = std::min(at + place, end);
    at += sizeof text;
    if (stop != at) return stop;
  }
}

}  // namespace skewbench
