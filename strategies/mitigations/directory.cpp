// Directory replication, after Pegasus (Li et al., OSDI 2020). A directory on every request's path
// knows which copies of a hot key are current, so a write need not reach them all.
#include <skewbench/strategies/mitigations/hot_key_layer.h>
#include <skewbench/strategies/mitigations/mitigations.h>
#include <skewbench/strategies/mitigations/replica_set.h>
#include <skewbench/strategies/mitigations/shared_params.h>

#include <algorithm>

namespace skewbench::routing {
namespace {

constexpr IntParam kWrittenCopies{.name = "write_to",
                                  .fallback = 2,
                                  .min = 1,
                                  .max = 64,
                                  .help = "the least busy copies that a write goes to",
                                  .tries = "1|2|4"};

/// `HotKey::nodes` holds the candidates, and `current` those with the last write, in that order.
class Directory final : public HotKeyLayer {
 public:
  explicit Directory(const LayerInputs& inputs)
      : HotKeyLayer(inputs),
        written_copies_(inputs.params[kWrittenCopies]),
        write_cost_(inputs.params[kWriteCost]),
        copy_cost_(inputs.params[kCopyCost]) {}

 private:
  struct Writer {
    double busyness = 0;
    NodeId node = 0;
  };

  void widen(HotKey& hot) override {
    if (hot.current.empty()) hot.current = hot.nodes;
    pass().capacities.extend_candidates(pass().keys.fingerprint(hot.key), hot.fanout, hot.nodes);
    auto next_current = hot.current.begin();
    for (const NodeId node : hot.nodes) {
      if (next_current != hot.current.end() && node == *next_current) {
        ++next_current;
      } else {
        copy_to(hot, node);
      }
    }
    hot.current = hot.nodes;
  }

  void narrow(HotKey& hot) override {
    std::size_t kept = 0;
    for (const NodeId node : std::span(hot.nodes).first(hot.fanout)) {
      if (kept < hot.current.size() && node == hot.current[kept]) ++kept;
    }
    if (kept == 0) {
      copy_to(hot, hot.nodes.front());
      hot.current[kept++] = hot.nodes.front();
    }
    for (const NodeId node : std::span(hot.nodes).subspan(hot.fanout)) {
      drop_key(pass().nodes, hot.key, node);
    }
    hot.current.resize(kept);
    hot.nodes.resize(hot.fanout);
  }

  void rehome(HotKey& hot, const Handover& handover) override {
    if (!hot.current.empty() && hot.current.front() != hot.nodes.front()) {
      copy_to(hot, hot.nodes.front());
      hot.current.insert(hot.current.begin(), hot.nodes.front());
    }
    HotKeyLayer::rehome(hot, handover);
  }

  void copy_to(const HotKey& hot, NodeId node) {
    copy_key(pass().nodes, hot.key, hot.current.front(), node, copy_cost_);
    ++pass().events.cold_misses;
  }

  Reply serve_hot(const Request& request, HotKey& hot) override {
    if (!request.is_write) return read_one(pass(), request, hot.current, /*least_busy=*/true);
    choose_writers(hot);
    if (hot.current.size() == 1 && hot.current.front() != request.owner) ++pass().events.off_owner;
    return write_all(pass(), request, hot.current, write_cost_);
  }

  void choose_writers(HotKey& hot) {
    chosen_.clear();
    for (const NodeId node : hot.nodes) {
      const Writer writer{busyness(pass(), node), node};
      if (chosen_.size() == written_copies_) {
        // Searched from the back so that, among equals, the latest candidate gives way.
        const auto worst =
            std::ranges::max_element(chosen_.rbegin(), chosen_.rend(), {}, &Writer::busyness);
        if (worst->busyness == 0) break;
        if (worst->busyness <= writer.busyness) continue;
        chosen_.erase(std::next(worst).base());
      }
      chosen_.push_back(writer);
    }
    hot.current.clear();
    for (const Writer& writer : chosen_) hot.current.push_back(writer.node);
  }

  std::size_t values_held(const HotKey& hot) const override {
    return std::max<std::size_t>(hot.current.size(), 1);
  }

  std::size_t written_copies_;
  std::uint64_t write_cost_;
  std::uint64_t copy_cost_;
  std::vector<Writer> chosen_;
};

MitigationTraits directory_traits(const Params& params) {
  return {
      .state = DataPath::kDirectory, .detector = detection_kind(params), .clock = Clock::kInFlight};
}

/// Without writes it does no more than `replicate`.
FirstAids directory_first_aid(const Symptoms& symptoms) {
  return symptoms.write_share > 0 ? FirstAids{{"directory"}} : FirstAids();
}

}  // namespace

MitigationInfo directory_mitigation() {
  return {.name = "directory",
          .summary = "copies a hot key, writes to the least busy few, and tracks which are current",
          .asks = "a hot-key detector, and a directory in the path of every request",
          .params = followed_by({kWrittenCopies, kWriteCost, kCopyCost}, detection_params()),
          .first_aid = directory_first_aid,
          .traits = directory_traits,
          .build = make_layer<Directory>};
}

}  // namespace skewbench::routing
