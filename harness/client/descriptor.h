#pragma once

#include <skewbench/core/error.h>

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string_view>
#include <utility>

namespace skewbench {

/// Owns what a system call returned. Throws RunError if that was a failure to `purpose`.
class Descriptor {
 public:
  Descriptor(int number, std::string_view purpose) : number_(number) {
    if (number < 0) throw RunError("cannot {}: {}", purpose, std::strerror(errno));
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace skewbench
