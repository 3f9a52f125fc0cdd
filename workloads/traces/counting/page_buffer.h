#pragma once

#include <cstddef>

namespace skewbench {

/// Zeroed memory straight from the system. A page costs nothing until it is touched, and a large
/// buffer gets huge pages where the system has them, which speeds up random access.
class PageBuffer {
 public:
  explicit PageBuffer(std::size_t size) { resize(size, 0); }
  PageBuffer(const PageBuffer&) = delete;
  PageBuffer& operator=(const PageBuffer&) = delete;
  ~PageBuffer();

  char* data() const { return data_; }
  std::size_t size() const { return size_; }

  /// Keeps the first `kept` bytes and zeroes the rest, without holding two copies at once.
  /// Throws std::bad_alloc.
  void resize(std::size_t size, std::size_t kept);

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace skewbench
