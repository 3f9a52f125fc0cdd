#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <string_view>

namespace skewbench {

/// Holds copies of many keys end to end. They stay where they are, even if the arena is moved.
class KeyArena {
 public:
  std::string_view keep(std::string_view key) {
    auto* const copy = static_cast<char*>(memory_->allocate(key.size() + key.empty(), 1));
    bytes_ += key.size();
    return {copy, key.copy(copy, key.size())};
  }

  std::size_t bytes() const { return bytes_; }

 private:
  using Memory = std::pmr::monotonic_buffer_resource;

  std::unique_ptr<Memory> memory_ = std::make_unique<Memory>();
  std::size_t bytes_ = 0;
};

}  // namespace skewbench
