#pragma once

#include <skewbench/strategies/mitigations/detection_judge.h>
#include <skewbench/strategies/mitigations/hot_key_layer.h>
#include <skewbench/strategies/mitigations/space_saving.h>

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace skewbench::routing {

/// Decides which keys are hot: from the window of requests before this one, or, as an oracle,
/// from the workload's true shares.
class Detector {
 public:
  explicit Detector(const LayerInputs& inputs);

  /// Call it with each request, before routing that. Returns whether keys() has changed.
  bool observe(const Request& request) {
    const bool changed =
        (request.position >= phase_end_ || seen_ == window_) && decide(request.position);
    if (summary_) {
      summary_->add(request.key);
      ++seen_;
    }
    return changed;
  }

  /// Hottest first, with those that cooled at the last change.
  std::span<HotKey> keys() { return keys_; }
  std::span<const HotKey> keys() const { return keys_; }

  /// Null unless the key is hot.
  HotKey* find(KeyId key) {
    if (may_be_hot_[key & filter_mask_] == 0) return nullptr;
    const auto found = places_.find(key);
    return found == places_.end() ? nullptr : &keys_[found->second];
  }

  /// The share of requests above which a key turns hot.
  double threshold() const { return threshold_; }

  void prefetch(std::span<const KeyId> keys) const {
    if (summary_) summary_->prefetch(keys);
  }
  void add_to(Footprint& footprint) const;

  /// Goes on counting for the new cluster. Forgets the keys that have lost their owner, and leaves
  /// the others' lists of nodes to the layer.
  void resize();

 private:
  [[gnu::noinline]] bool decide(std::uint64_t position);
  std::vector<ShareOfKey> estimates() const;
  void publish(std::uint64_t position, const std::vector<ShareOfKey>& shares);
  void index_hot_keys();

  const Pass& pass_;
  double node_share_;  // The threshold, as a part of an average node's requests.
  double threshold_;
  std::uint64_t window_;
  std::optional<SpaceSaving> summary_;  // Empty for the oracle.
  std::uint64_t summary_counters_ = 0;
  std::uint64_t seen_ = 0;
  std::uint64_t phase_end_;
  std::vector<HotKey> keys_;
  absl::flat_hash_map<KeyId, std::uint32_t> places_;
  // By a key's low bits. It spares nearly all cold keys the map.
  std::vector<std::uint8_t> may_be_hot_ = {0};
  std::size_t filter_mask_ = 0;
  DetectionJudge judge_;
  bool is_judged_;
};

}  // namespace skewbench::routing
