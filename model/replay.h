#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace skewbench {

/// A key's number in one Replay, from 0, so that state about keys can live in arrays.
using KeyIndex = std::uint32_t;

/// Holds keys' text for the views that point into it.
struct KeyNames {
  std::vector<std::string_view> keys;
  std::vector<char> text;
};

struct KeyShare {
  KeyIndex key = 0;
  double share = 0;
};

/// A workload's requests in order: the warm-up, then those that are measured. Immutable, so the
/// scenarios of a sweep share it across threads. Its memory follows the keys, not the requests.
class Replay {
 public:
  virtual ~Replay() = default;

  virtual std::uint64_t warmup() const = 0;
  virtual std::uint64_t measured() const = 0;
  /// Every KeyIndex is below this.
  virtual KeyIndex key_count() const = 0;
  /// Fewer than that where one key has several numbers.
  virtual KeyIndex distinct_keys() const { return key_count(); }

  /// Writes the keys of the requests from `position` on; 0 is the first of the warm-up.
  virtual void read_keys(std::uint64_t position, std::span<KeyIndex> keys) const = 0;

  /// Writes 1 for each write and 0 for each read from `position` on, if the workload records
  /// them. Otherwise returns false, and draw_writes() decides.
  virtual bool read_writes(std::uint64_t /*position*/, std::span<std::uint8_t> /*writes*/) const {
    return false;
  }

  /// Writes the time of each request from `position` on, in seconds since the first of the
  /// warm-up, if the workload records times and they differ. They never step back.
  virtual bool read_times(std::uint64_t /*position*/, std::span<double> /*seconds*/) const {
    return false;
  }

  /// The step of the clock that gave those times. Requests of one tick are spread evenly over it.
  virtual double tick_seconds() const { return 0; }

  /// 0 if the workload does not record clients.
  virtual std::uint32_t client_count() const { return 0; }
  /// Writes the client of each request from `position` on, a number below client_count().
  virtual void read_clients(std::uint64_t /*position*/,
                            std::span<std::uint32_t> /*clients*/) const {}

  /// The mean bytes of a request for each key; none if the workload does not record sizes.
  virtual std::vector<double> request_sizes() const { return {}; }

  /// Sets `names.keys[i]` to the text of `keys[i]`.
  virtual void name_keys(std::span<const KeyIndex> keys, KeyNames& names) const = 0;

  /// Sets `names.keys` to an even sample of the stored keys, if some are never requested.
  virtual void sample_stored_keys(std::size_t /*count*/, KeyNames& names) const {
    names.keys.clear();
  }

  /// What an oracle knows: the keys whose true share of the requests at `position` is at least
  /// `least`, the hottest first. For a trace, true shares are those of the whole trace.
  virtual std::vector<KeyShare> true_shares(std::uint64_t position, double least) const = 0;

  /// The first position after `position` at which the true shares change.
  virtual std::uint64_t phase_end(std::uint64_t /*position*/) const {
    return warmup() + measured();
  }
};

/// Is another replay, but for what a subclass overrides. That one must outlive it.
class ReplayView : public Replay {
 public:
  explicit ReplayView(const Replay& inner) : inner_(inner) {}

  std::uint64_t warmup() const override { return inner_.warmup(); }
  std::uint64_t measured() const override { return inner_.measured(); }
  KeyIndex key_count() const override { return inner_.key_count(); }
  KeyIndex distinct_keys() const override { return inner_.distinct_keys(); }
  void read_keys(std::uint64_t position, std::span<KeyIndex> keys) const override {
    inner_.read_keys(position, keys);
  }
  bool read_writes(std::uint64_t position, std::span<std::uint8_t> writes) const override {
    return inner_.read_writes(position, writes);
  }
  bool read_times(std::uint64_t position, std::span<double> seconds) const override {
    return inner_.read_times(position, seconds);
  }
  double tick_seconds() const override { return inner_.tick_seconds(); }
  std::uint32_t client_count() const override { return inner_.client_count(); }
  void read_clients(std::uint64_t position, std::span<std::uint32_t> clients) const override {
    inner_.read_clients(position, clients);
  }
  std::vector<double> request_sizes() const override { return inner_.request_sizes(); }
  void name_keys(std::span<const KeyIndex> keys, KeyNames& names) const override {
    inner_.name_keys(keys, names);
  }
  void sample_stored_keys(std::size_t count, KeyNames& names) const override {
    inner_.sample_stored_keys(count, names);
  }
  std::vector<KeyShare> true_shares(std::uint64_t position, double least) const override {
    return inner_.true_shares(position, least);
  }
  std::uint64_t phase_end(std::uint64_t position) const override {
    return inner_.phase_end(position);
  }

 private:
  const Replay& inner_;
};

/// Marks each request from `position` on as a write with chance `share`, whatever its key.
void draw_writes(std::uint64_t seed, double share, std::uint64_t position,
                 std::span<std::uint8_t> writes);

}  // namespace skewbench
