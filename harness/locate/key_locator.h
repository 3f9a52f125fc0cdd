#pragma once

#include <skewbench/harness/locate/held_keys.h>
#include <skewbench/harness/report/table_writer.h>
#include <skewbench/strategies/layout.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// Writes where keys are at the first step and, after a resize, at the last. Nothing is written
/// before finish(), which fails on a key only before it has begun to.
class KeyLocator {
 public:
  KeyLocator(std::span<const Stage> stages, Output& out, Format format);

  void add(const KeyBlock& block) { held_.add(block); }
  void finish(unsigned threads);

  /// Whether any empty key was spread over the partitions.
  bool has_spread() const;

 private:
  /// Text that can be copied in whole pieces, as a HeldBlock's keys can.
  class PaddedText {
   public:
    /// Takes what `print` appends to an empty string.
    template <class Print>
    void set(const Print& print) {
      bytes_.clear();
      print(bytes_);
      size_ = bytes_.size();
      bytes_.append(HeldBlock::kPadding, ' ');
    }
    std::string_view view() const { return {bytes_.data(), size_}; }

   private:
    std::string bytes_;
    std::size_t size_ = 0;
  };
  /// The cells after the hash, which keys of the same partition and later node share.
  struct RowEnd {
    static constexpr std::uint64_t kOfNoPartition = UINT64_MAX;

    std::uint64_t partition = kOfNoPartition;
    NodeId after = kNoNode;
    PaddedText text;
  };
  struct alignas(64) Scratch {
    HeldBlock block;
    std::vector<KeyHash> hashes;
    std::vector<KeyHash> later_hashes;  // Empty if they are the same.
    std::vector<PartitionId> partitions;
    std::vector<NodeId> holders;  // Empty if they follow from the partition.
    std::vector<NodeId> after;
    bool all_plain = false;
    std::vector<RowEnd> row_ends;
    std::string odd_start;  // Of a row whose key is no plain word.
    std::string rows;
  };

  bool resizes() const { return layouts_.size() > 1; }
  std::vector<std::string_view> columns_for(Format format) const;
  void read_and_hash(std::size_t block, Scratch& scratch) const;
  void place(Scratch& scratch) const;
  /// Prints at most kRowsAtOnce from key `from` on, to `scratch.rows` after `used` bytes. Returns
  /// how many bytes are then used.
  std::size_t print_rows(Scratch& scratch, std::size_t from, std::size_t used) const;
  void print_row_end(const Scratch& scratch, std::size_t key, RowEnd& end) const;

  std::vector<Layout> layouts_;
  std::vector<NodeId> later_ids_;
  std::vector<std::string_view> columns_;
  TableWriter writer_;
  PaddedText before_key_;  // What stands around a key that is a plain word.
  PaddedText before_hash_;
  HeldKeys held_;
};

}  // namespace skewbench
