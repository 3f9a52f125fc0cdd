#pragma once

#include <skewbench/core/permutation.h>
#include <skewbench/model/replay.h>
#include <skewbench/workloads/generators/multinomial.h>
#include <skewbench/workloads/generators/request_law.h>
#include <skewbench/workloads/generators/rota.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace skewbench {

/// A Mixture that is built and checked for one set of options. Immutable.
class Blend {
 public:
  struct Ingredient : RequestLaw {
    std::uint64_t seed = 0;
    Permutation deal;   ///< Of ranks to ids.
    double mass = 0;    ///< Of its popularity.
    double share = 0;   ///< Of the requests that no surge takes.
    double writes = 0;  ///< Of its own requests.
  };

  /// Throws UsageError.
  Blend(const Mixture& mixture, const GeneratorOptions& options);

  const GeneratorOptions& options() const { return options_; }
  std::span<const Ingredient> parts() const { return parts_; }
  std::uint64_t sampled_keys() const { return std::min(options_.keys, options_.key_sample_limit); }
  bool has_writes() const { return has_writes_; }
  bool has_sequence() const;
  bool is_steady() const;

  /// Only a steady blend may be given other requests than those of its options.
  Rota rota(std::uint64_t requests) const;
  /// It has no surge.
  Rota warmup_rota(std::uint64_t requests) const;

  /// Draws the counts of a strand that has a popularity. Only the first lists unrequested keys.
  Multinomial tree_of(Strand strand, bool is_warmup) const;

  /// All but surely, that many requests of such a strand go to more keys than this.
  std::uint64_t fewest_keys(Strand strand, std::uint64_t requests) const;

  void spell(std::span<const std::uint64_t> ids, KeyNames& names) const;
  /// Sets `sizes[i]` to the size of `ids[i]`, or empties it if keys have no sizes.
  void find_sizes(std::span<const std::uint64_t> ids, std::vector<std::uint64_t>& sizes) const;

 private:
  void set_shares(const Mixture& mixture);
  void check_surges() const;
  std::pair<std::uint64_t, std::uint64_t> time_of(const Surge& surge) const;
  /// By strand, at a measured position, or else in the warm-up.
  std::vector<double> shares_at(std::optional<std::uint64_t> position) const;

  GeneratorOptions options_;
  bool has_writes_;
  std::vector<Ingredient> parts_;
  std::optional<std::size_t> landlord_;  // The first part that has tenants.
  std::function<void(std::span<std::uint64_t>)> size_law_;
};

}  // namespace skewbench
