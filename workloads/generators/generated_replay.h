#pragma once

#include <skewbench/workloads/generators/blend.h>
#include <skewbench/workloads/generators/key_numbers.h>
#include <skewbench/workloads/shuffled_counts.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace skewbench {

/// The requests of a Blend in order: the same that count_ids() counts, after a warm-up.
class GeneratedReplay final : public Replay {
 public:
  /// Keeps a reference to `blend`. Before number_every_key(), only read_ids() gives keys.
  GeneratedReplay(const Blend& blend, std::uint64_t warmup, std::uint64_t requests,
                  const Resources& resources);
  void number_every_key(const Resources& resources);

  void read_ids(std::uint64_t position, std::span<std::uint64_t> ids) const;

  std::uint64_t warmup() const override { return warmup_ ? warmup_->rota.size() : 0; }
  std::uint64_t measured() const override { return measured_.rota.size(); }
  KeyIndex key_count() const override { return static_cast<KeyIndex>(numbers_.size()); }
  void read_keys(std::uint64_t position, std::span<KeyIndex> keys) const override;
  bool read_writes(std::uint64_t position, std::span<std::uint8_t> writes) const override;
  std::vector<double> request_sizes() const override;
  void name_keys(std::span<const KeyIndex> keys, KeyNames& names) const override;
  void sample_stored_keys(std::size_t count, KeyNames& names) const override;
  std::vector<KeyShare> true_shares(std::uint64_t position, double least) const override;
  std::uint64_t phase_end(std::uint64_t position) const override;

 private:
  /// The requests of a strand that has a popularity.
  struct Shuffled {
    std::vector<KeyIndex> keys;  // Those that it requests, by rank.
    std::optional<ShuffledCounts> order;
  };

  /// The warm-up, or the measured requests.
  struct Period {
    Rota rota;
    std::uint64_t start = 0;
    std::vector<Shuffled> strands;
  };

  void shuffle(Period& period, bool is_warmup, const Resources& resources);
  const Period& period_at(std::uint64_t position) const;
  /// Calls `read(period, position in it, piece of items)` for each period that the items reach.
  template <class Item, class Read>
  void by_period(std::uint64_t position, std::span<Item> items, const Read& read) const;
  /// Item is KeyIndex for keys' numbers, and std::uint64_t for their ids.
  template <class Item>
  void read_mixed(const Period& period, std::uint64_t position, std::span<Item> items) const;
  template <class Item>
  void read_strand(const Period& period, Strand strand, std::uint64_t position,
                   std::span<Item> items) const;
  /// Sets `shares[i]` to what `keys[i]` gets of the requests of a part that has a popularity.
  void weigh(std::size_t part, std::span<const KeyIndex> keys, std::vector<double>& shares) const;

  const Blend& blend_;
  KeyNumbers numbers_;
  Period measured_;
  std::optional<Period> warmup_;
};

}  // namespace skewbench
