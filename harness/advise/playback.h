#pragma once

#include <skewbench/model/replay.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace skewbench::advise {

/// A replay up to `end`, with a warm-up of its own.
class Playback final : public ReplayView {
 public:
  Playback(std::shared_ptr<const Replay> source, std::uint64_t warmup, std::uint64_t end)
      : ReplayView(*source), source_(std::move(source)), warmup_(warmup), end_(end) {}

  /// Holds the keys in order, so that many trials draw them only once.
  void record() {
    keys_.resize(end_);
    source_->read_keys(0, keys_);
  }

  std::uint64_t warmup() const override { return warmup_; }
  std::uint64_t measured() const override { return end_ - warmup_; }

  void read_keys(std::uint64_t position, std::span<KeyIndex> keys) const override {
    if (keys_.empty()) return source_->read_keys(position, keys);
    std::copy_n(keys_.data() + position, keys.size(), keys.begin());
  }
  std::uint64_t phase_end(std::uint64_t position) const override {
    return std::min(end_, source_->phase_end(position));
  }

 private:
  std::shared_ptr<const Replay> source_;
  std::uint64_t warmup_;
  std::uint64_t end_;
  std::vector<KeyIndex> keys_;
};

}  // namespace skewbench::advise
