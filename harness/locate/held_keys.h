#pragma once

#include <skewbench/workloads/traces/spool_file.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

/// Keys that lie end to end in `text`, which lies in `bytes`.
struct HeldBlock {
  /// So many bytes may be read past any key.
  static constexpr std::size_t kPadding = 32;

  std::string bytes;
  std::string_view text;
  std::vector<std::string_view> keys;
};

/// The key of each request of a trace, in blocks in a temporary file, until the trace has proved
/// sound. That takes far less than holding back what is printed about them.
class HeldKeys {
 public:
  /// Takes each key once for each of its requests.
  void add(const KeyBlock& block);

  /// Call it after the last add().
  void end_block();

  std::size_t blocks() const { return places_.size(); }
  std::uint64_t empty_keys() const { return empty_keys_; }
  /// Any thread may call it. Empty keys take their turns, as in empty_key.h.
  void read(std::size_t block, HeldBlock& into) const;

 private:
  /// A block is its keys' lengths and then their text.
  struct BlockPlace {
    std::uint64_t offset;
    std::uint32_t length_bytes;
    std::uint32_t text_bytes;
    std::uint64_t empty_keys;  // In this block and those before.
  };

  /// Stores them as one block without a further copy, if they are as a trace's usually are: short,
  /// end to end and each requested once.
  bool add_at_once(const KeyBlock& block);
  void store(std::string_view text);

  SpoolFile spool_;
  std::vector<BlockPlace> places_;
  std::uint64_t empty_keys_ = 0;
  std::vector<std::uint8_t> lengths_;  // Of the open block.
  std::string text_;
};

}  // namespace skewbench
