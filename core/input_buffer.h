#pragma once

#include <skewbench/core/byte_source.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace skewbench {

/// A window that slides over a source. What it shows never depends on how the source happens to
/// split its bytes, so a pipe reads as a file does.
class InputBuffer {
 public:
  static constexpr std::size_t kDefaultBytes = std::size_t{64} << 10;
  /// So many bytes after unread() may be loaded, whatever they hold, so that vector code needs no
  /// special case for the end.
  static constexpr std::size_t kPadding = 64;

  /// Reads the first `capacity` bytes. `source` must outlive the buffer.
  explicit InputBuffer(ByteSource& source, std::size_t capacity = kDefaultBytes);
  /// Shows all of `text`, which the caller keeps alive and pads.
  explicit InputBuffer(std::string_view text) : shown_(text), unread_(text), exhausted_(true) {}
  InputBuffer(InputBuffer&&) = default;
  /// In place of that text.
  void show(std::string_view text) { shown_ = unread_ = text; }

  /// Views into this stay valid until the next refill().
  std::string_view unread() const { return unread_; }
  void consume(std::size_t bytes) { unread_.remove_prefix(bytes); }

  /// Whether `text` starts in the window, and is therefore padded.
  bool holds(std::string_view text) const {
    return reinterpret_cast<std::uintptr_t>(text.data()) -
               reinterpret_cast<std::uintptr_t>(shown_.data()) <
           shown_.size();
  }

  /// How many bytes before `at`, which is in the window, may be loaded.
  std::size_t bytes_before(const char* at) const { return at - shown_.data(); }

  /// Whether the source is known to have nothing after unread().
  bool exhausted() const { return exhausted_; }

  /// Lengthens unread(), with a larger window if it is full. Returns false if there was no more.
  bool refill();

  /// If the source has only paused, lets refill() read on and returns true.
  bool go_on();
  /// Takes further bytes from `source`, and returns the one that it had.
  ByteSource& read_from(ByteSource& source) { return *std::exchange(source_, &source); }

 private:
  ByteSource* source_ = nullptr;
  std::vector<char> window_;
  std::string_view shown_;  // Read or not.
  std::string_view unread_;
  bool exhausted_ = false;
};

}  // namespace skewbench
