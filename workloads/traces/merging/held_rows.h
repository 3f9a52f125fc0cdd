#pragma once

#include <skewbench/core/input_buffer.h>
#include <skewbench/workloads/traces/request_batch.h>
#include <skewbench/workloads/traces/spool_file.h>

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace skewbench {

/// Rows of one file that wait on disk for their turn. As a rule a row takes its key and 6 bytes,
/// 24 more if it has a count or a size, and 8 for a client.
class HeldRows {
 public:
  /// `spool` may be shared with other files, which may be appended to at the same time.
  explicit HeldRows(SpoolFile& spool) : spool_(&spool) {}

  /// Appends the rows of `batch` from `first` on.
  void append(const RequestBatch& batch, std::size_t first);
  bool empty() const { return extents_.empty(); }

  class Reader;

 private:
  struct Extent {
    std::uint64_t offset;
    std::uint64_t bytes;
  };
  /// What precedes a row's body, which is its Amounts and client if it has any, and then its key.
  struct [[gnu::packed]] Head {
    std::int64_t time = 0;
    std::uint32_t shape = 0;  // The body's length times kLengthUnit, plus flags.
  };
  /// A Head as it is stored. If that does not fit, `shape` is kWholeHeadFollows.
  struct [[gnu::packed]] ShortHead {
    std::int32_t step;  // From the time of the row before.
    std::uint16_t shape;
  };
  struct Amounts {
    std::uint64_t count = 1;
    std::uint64_t size = 0;
    std::uint64_t bytes = 0;
  };
  static constexpr std::uint32_t kIsWrite = 1;
  static constexpr std::uint32_t kHasAmounts = 2;
  static constexpr std::uint32_t kHasClient = 4;
  static constexpr std::uint32_t kLengthUnit = 8;
  static constexpr std::uint16_t kWholeHeadFollows = UINT16_MAX;
  static constexpr std::size_t kLongestHead = sizeof(ShortHead) + sizeof(Head);

  SpoolFile* spool_;
  std::vector<Extent> extents_;
  std::int64_t last_time_ = 0;
};

/// Gives the rows back in order. They must outlive it.
///
/// It reads each head a row ahead, so that a merge need not wait for memory to learn the next time.
class HeldRows::Reader final : private ByteSource {
 public:
  explicit Reader(const HeldRows& rows, std::size_t window = InputBuffer::kDefaultBytes)
      : spool_(*rows.spool_), extents_(rows.extents_), input_(*this, window) {
    look_ahead(0);
  }

  /// Moves on to the next row, or the first. Returns false if there is none.
  bool next() {
    if (next_body_ > input_.unread().size()) return false;
    input_.consume(next_body_);
    head_ = next_head_;
    look_ahead(head_.shape / kLengthUnit);
    return true;
  }

  std::int64_t time() const { return head_.time; }

  /// Its key is valid until next().
  TraceRow row() const {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its length is given.
    std::string_view body(input_.unread().data(), head_.shape / kLengthUnit);
    Amounts amounts;
    ClientHash client = kNoClient;
    const auto take = [&](auto& part) {
      std::memcpy(&part, &body.front(), sizeof part);
      body.remove_prefix(sizeof part);
    };
    if ((head_.shape & kHasAmounts) != 0) take(amounts);
    if ((head_.shape & kHasClient) != 0) take(client);
    return {.key = body,
            .count = amounts.count,
            .size = amounts.size,
            .bytes = amounts.bytes,
            .write = (head_.shape & kIsWrite) != 0,
            .time = head_.time,
            .client = client};
  }

 private:
  std::size_t read(std::span<char> out) override;

  /// Past the last row, it reads padding and leaves `next_body_` out of reach.
  void look_ahead(std::size_t offset) {
    static_assert(kLongestHead <= InputBuffer::kPadding);
    while (input_.unread().size() < offset + kLongestHead && input_.refill()) [[unlikely]]
      continue;
    const char* const start = input_.unread().data() + offset;
    // A merge has more streams than the processor can follow by itself.
    __builtin_prefetch(start + InputBuffer::kPadding);
    ShortHead brief;
    std::memcpy(&brief, start, sizeof brief);
    next_head_ = {static_cast<std::int64_t>(static_cast<std::uint64_t>(head_.time) + brief.step),
                  brief.shape};
    next_body_ = offset + sizeof brief;
    if (brief.shape == kWholeHeadFollows) [[unlikely]] {
      std::memcpy(&next_head_, start + sizeof brief, sizeof next_head_);
      next_body_ += sizeof next_head_;
    }
  }

  const SpoolFile& spool_;
  std::span<const Extent> extents_;
  std::uint64_t done_ = 0;  // Of the first of `extents_`.
  InputBuffer input_;       // From the row's body on.
  Head head_;
  Head next_head_;
  std::size_t next_body_ = 0;
};

}  // namespace skewbench
