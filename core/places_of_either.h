#pragma once

#if defined(__x86_64__)
#include <immintrin.h>

#include <cstdint>

namespace skewbench {

/// A bit for each of the 32 bytes at `text` that equals the bytes of `ones` or of `others`.
[[gnu::target("avx2"), gnu::always_inline]] inline std::uint32_t places_of_either(const char* text,
                                                                                  __m256i ones,
                                                                                  __m256i others) {
  const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(text));
  return _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, ones) | _mm256_cmpeq_epi8(bytes, others));
}

}  // namespace skewbench
#endif
