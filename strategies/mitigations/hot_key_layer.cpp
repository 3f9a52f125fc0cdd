#include <skewbench/strategies/mitigations/detector.h>
#include <skewbench/strategies/mitigations/hot_key_layer.h>

namespace skewbench::routing {

HotKeyLayer::HotKeyLayer(const LayerInputs& inputs)
    : pass_(inputs.pass), detector_(std::make_unique<Detector>(inputs)) {}

HotKeyLayer::~HotKeyLayer() = default;

Reply HotKeyLayer::serve(const Request& request) {
  if (is_resized_) fit_fanouts();
  if (detector_->observe(request)) fit_fanouts();
  HotKey* const hot = detector_->find(request.key);
  return hot != nullptr ? serve_hot(request, *hot) : serve_on(pass_.nodes, request.owner, request);
}

[[gnu::flatten]] std::uint64_t HotKeyLayer::serve_all(std::span<const Request> requests) {
  return serve_each(*this, requests);
}

void HotKeyLayer::prefetch(std::span<const KeyId> keys) const { detector_->prefetch(keys); }

void HotKeyLayer::resize(const Handover& handover) {
  for (HotKey& hot : detector_->keys()) {
    for (NodeId& node : hot.nodes) node = handover.ids[node];
    for (NodeId& node : hot.current) node = handover.ids[node];
    rehome(hot, handover);
  }
  detector_->resize();
  is_resized_ = true;  // New copies must wait until the keys are on their new owners.
}

void HotKeyLayer::add_to(Footprint& footprint) const {
  detector_->add_to(footprint);
  for (const HotKey& hot : detector_->keys()) footprint.extra_copies += values_held(hot) - 1;
}

void HotKeyLayer::rehome(HotKey& hot, const Handover& handover) {
  const NodeId owner = pass_.keys.owner(hot.key);
  for (std::vector<NodeId>* nodes : {&hot.nodes, &hot.current}) {
    if (nodes->empty()) continue;
    std::erase_if(*nodes, [&, old_owner = nodes->front()](NodeId node) {
      return node == old_owner || node == owner || !handover.serves(node);
    });
    nodes->insert(nodes->begin(), owner);
  }
}

void HotKeyLayer::fit_fanouts() {
  for (HotKey& hot : detector_->keys()) {
    if (hot.fanout > hot.nodes.size()) widen(hot);
    if (hot.fanout < hot.nodes.size()) narrow(hot);
  }
  is_resized_ = false;
}

}  // namespace skewbench::routing
