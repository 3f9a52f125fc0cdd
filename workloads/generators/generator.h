#pragma once

#include <skewbench/core/catalog.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

struct KeyNames;

/// Spells a generated key from its id: `%d` is the id (`%08d` pads it), `%u` a UUID derived from
/// it, `%t` its tenant (`%04t` pads it), and `%%` a percent sign.
class KeyTemplate {
 public:
  static constexpr std::string_view kDefault = "user:%d";

  /// Throws UsageError, also for a pattern that would give every id the same key.
  explicit KeyTemplate(std::string_view pattern);
  KeyTemplate() : KeyTemplate(kDefault) {}

  /// Sets `names.keys[i]` to the key of `ids[i]`, each of which is below kMaxKeys. Without
  /// `tenants`, a key's tenant is its id.
  void spell(std::span<const std::uint64_t> ids, KeyNames& names,
             std::span<const std::uint64_t> tenants = {}) const;
  std::string spell(std::uint64_t id) const;

  bool has_tenant() const;
  /// How many keys to spell at once, so that their text stays in cache.
  std::size_t batch_size() const;

 private:
  struct Piece {
    enum Kind { kLiteral, kDecimal, kTenant, kUuid } kind = kLiteral;
    std::string literal;
    std::size_t least_digits = 1;
  };

  std::vector<Piece> pieces_;
  std::size_t stride_ = 0;  // The longest key, and room for whole-word stores past its end.
};

/// A law that the sizes of generated keys follow.
struct SizeLawInfo {
  std::string_view name;
  std::string_view summary;
  std::vector<Param> params;
  /// Gives a function that replaces each random word by a size in bytes.
  std::function<void(std::span<std::uint64_t>)> (*build)(const Params& params);
};

Catalog<SizeLawInfo> builtin_size_laws();

struct GeneratorOptions {
  std::uint64_t keys = 1'000'000;
  std::uint64_t requests = 10'000'000;
  std::uint64_t seed = 1;
  /// Each key carries its expected share of the requests, with no sampling and no order.
  bool exact = false;
  KeyTemplate key_template;
  std::optional<Chosen<SizeLawInfo>> sizes;
  /// Of a larger key space, only this many keys count in figures about keys.
  std::uint64_t key_sample_limit = 100'000'000;
};

struct RequestLaw;

struct GeneratorInfo {
  std::string_view name;
  std::string_view summary;
  std::vector<Param> params;
  /// Cheap: it draws nothing. Throws UsageError for options that it cannot serve.
  RequestLaw (*build)(const Params& params, const GeneratorOptions& options);
  /// It takes a share of other generators' requests for a time, which RequestLaw::surge gives.
  bool is_surge = false;
};

/// What --workload says: one generator or several, which draw from the same keys.
struct Mixture {
  struct Part {
    Chosen<GeneratorInfo> generator;
    std::optional<double> mix;
    std::optional<double> writes;
  };
  std::vector<Part> parts;  ///< The first is not a surge.

  /// Whether it says which requests are writes.
  bool has_writes() const;
  /// As for Chosen.
  std::string spec() const;
  std::string short_spec() const;
};

/// What every part of a mixture takes, besides its generator's own parameters.
std::vector<Param> part_params();

/// Reads parts that are joined by `+`. A surge alone is added to the default. Throws UsageError.
Mixture choose_mixture(const Catalog<GeneratorInfo>& catalog, std::string_view spec);

/// Cheap: the work is done by scan(). Throws UsageError for options that it cannot serve.
std::unique_ptr<Workload> make_generator(const Mixture& mixture, const GeneratorOptions& options);

/// The keys of up to `count` ids that lie evenly over the key space.
std::vector<std::string> spread_keys(const Mixture& mixture, const GeneratorOptions& options,
                                     std::size_t count);

Catalog<GeneratorInfo> builtin_generators();

}  // namespace skewbench
