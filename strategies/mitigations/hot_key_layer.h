#pragma once

#include <skewbench/strategies/mitigations/mitigation.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace skewbench::routing {

class Detector;

/// The parameters of every mitigation that looks for hot keys.
std::vector<Param> detection_params();
/// `online` or `oracle`. Throws UsageError for sizes that the oracle would not use.
Detection detection_kind(const Params& params);

struct HotKey {
  KeyId key = 0;
  double share = 0;
  /// The nodes that it should be spread over. 1 means that it has just cooled.
  std::uint32_t fanout = 1;
  // These belong to the layer, and last as long as the key is hot.
  std::vector<NodeId> nodes;    ///< Starts as the owner alone.
  std::vector<NodeId> current;  ///< Starts empty.
};

/// A mitigation that spreads each hot key over `fanout` nodes and leaves the rest on their owners.
/// Its descriptor's parameters must include detection_params().
class HotKeyLayer : public Layer {
 public:
  explicit HotKeyLayer(const LayerInputs& inputs);
  ~HotKeyLayer() override;

  Reply serve(const Request& request) final;
  std::uint64_t serve_all(std::span<const Request> requests) final;
  void prefetch(std::span<const KeyId> keys) const final;
  void resize(const Handover& handover) final;
  void add_to(Footprint& footprint) const final;

 protected:
  const Pass& pass() const { return pass_; }

  /// Makes `hot.nodes` start with the new owner, and keeps the other copies that still serve.
  virtual void rehome(HotKey& hot, const Handover& handover);

 private:
  /// These two bring `hot.nodes` to the size `hot.fanout`, and pay for it.
  virtual void widen(HotKey& hot) = 0;
  virtual void narrow(HotKey& hot) = 0;
  virtual Reply serve_hot(const Request& request, HotKey& hot) = 0;
  virtual std::size_t values_held(const HotKey& hot) const { return hot.nodes.size(); }

  [[gnu::noinline]] void fit_fanouts();

  const Pass& pass_;
  std::unique_ptr<Detector> detector_;
  bool is_resized_ = false;
};

}  // namespace skewbench::routing
