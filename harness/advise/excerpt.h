#pragma once

#include <skewbench/model/replay.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace skewbench::advise {

/// Evenly spaced stretches of a replay's measured requests, held in memory with only their own
/// keys: a cheap stand-in for the whole.
class Excerpt final : public Replay {
 public:
  /// Its warm-up is the last `warmup` requests of that of `whole`. The stretches together are no
  /// longer than what `whole` measures.
  Excerpt(std::shared_ptr<const Replay> whole, std::uint64_t warmup, std::uint64_t stretches,
          std::uint64_t length);

  std::uint64_t warmup() const override { return warmup_; }
  std::uint64_t measured() const override { return keys_.size() - warmup_; }
  KeyIndex key_count() const override { return static_cast<KeyIndex>(whole_keys_.size()); }

  void read_keys(std::uint64_t position, std::span<KeyIndex> keys) const override;
  bool read_writes(std::uint64_t position, std::span<std::uint8_t> writes) const override;
  /// The time between two stretches is left out.
  bool read_times(std::uint64_t position, std::span<double> seconds) const override;
  std::uint32_t client_count() const override { return whole_->client_count(); }
  void read_clients(std::uint64_t position, std::span<std::uint32_t> clients) const override;
  std::vector<double> request_sizes() const override;
  void name_keys(std::span<const KeyIndex> keys, KeyNames& names) const override;
  std::vector<KeyShare> true_shares(std::uint64_t position, double least) const override;
  std::uint64_t phase_end(std::uint64_t position) const override;

 private:
  std::uint64_t position_in_whole(std::uint64_t position) const;
  std::uint64_t stretch_end(std::uint64_t position) const;

  std::shared_ptr<const Replay> whole_;
  std::uint64_t warmup_;
  std::uint64_t length_;
  std::uint64_t spacing_;
  std::vector<KeyIndex> keys_;
  std::vector<KeyIndex> whole_keys_;  // Ascending.
  // Each of these is empty unless the whole records it.
  std::vector<std::uint8_t> writes_;
  std::vector<double> times_;
  std::vector<std::uint32_t> clients_;
};

}  // namespace skewbench::advise
