#include <skewbench/workloads/shared_replay.h>

#include <algorithm>
#include <mutex>
#include <vector>

namespace skewbench {
namespace {

/// The items at the first positions of an order.
template <class Item>
class KeptOrder {
 public:
  explicit KeptOrder(std::uint64_t size) : size_(size), pieces_((size + kPiece - 1) / kPiece) {}

  template <class Produce>
  void read(std::uint64_t position, std::span<Item> items, const Produce& produce) const {
    while (!items.empty() && position < size_) {
      const std::uint64_t start = position / kPiece * kPiece;
      const std::size_t length = std::min(kPiece, size_ - start);
      KeptPiece& piece = pieces_[position / kPiece];
      std::call_once(piece.once, [&] {
        piece.items = std::make_unique_for_overwrite<Item[]>(length);
        produce(start, {piece.items.get(), length});
      });
      const std::size_t count = std::min(items.size(), start + length - position);
      std::copy_n(piece.items.get() + (position - start), count, items.begin());
      items = items.subspan(count);
      position += count;
    }
    if (!items.empty()) produce(position, items);
  }

 private:
  static constexpr std::uint64_t kPiece = 8192;

  struct KeptPiece {
    std::once_flag once;
    std::unique_ptr<Item[]> items;
  };

  std::uint64_t size_;
  mutable std::vector<KeptPiece> pieces_;
};

class SharedReplay final : public ReplayView {
 public:
  SharedReplay(const Replay& replay, bool has_writes, std::uint64_t kept)
      : ReplayView(replay), has_writes_(has_writes), keys_(kept), writes_(has_writes ? kept : 0) {}

  void read_keys(std::uint64_t position, std::span<KeyIndex> keys) const override {
    keys_.read(position, keys, [this](std::uint64_t first, std::span<KeyIndex> own) {
      ReplayView::read_keys(first, own);
    });
  }

  bool read_writes(std::uint64_t position, std::span<std::uint8_t> writes) const override {
    if (!has_writes_) return false;
    writes_.read(position, writes, [this](std::uint64_t first, std::span<std::uint8_t> own) {
      ReplayView::read_writes(first, own);
    });
    return true;
  }

 private:
  bool has_writes_;
  KeptOrder<KeyIndex> keys_;
  KeptOrder<std::uint8_t> writes_;
};

}  // namespace

std::unique_ptr<Replay> share_replay(const Replay& replay, std::uint64_t memory) {
  std::uint8_t first = 0;
  const bool has_writes = replay.read_writes(0, {&first, 1});
  const std::uint64_t room = memory / (sizeof(KeyIndex) + (has_writes ? 1 : 0));
  return std::make_unique<SharedReplay>(replay, has_writes,
                                        std::min(room, replay.warmup() + replay.measured()));
}

}  // namespace skewbench
