// Salting, or write sharding (Amazon DynamoDB Developer Guide). Every sub-key sees every read, so
// it helps only data that is mostly written and whose parts can be merged.
#include <skewbench/strategies/mitigations/hot_key_layer.h>
#include <skewbench/strategies/mitigations/mitigations.h>
#include <skewbench/strategies/mitigations/shared_params.h>
#include <skewbench/strategies/systems/hash_tag.h>

#include <utility>

namespace skewbench::routing {
namespace {

constexpr BoolParam kInTag{.name = "in_tag",
                           .help = "put the salt inside the key's {hash tag}, if it has one"};

std::string salted_key(const Params& params, std::string_view key, std::uint32_t salt) {
  if (salt == 0) return std::string(key);
  const auto tag = params[kInTag] ? hash_tag_of(key) : std::nullopt;
  const std::size_t at =
      tag ? static_cast<std::size_t>(tag->data() - key.data()) + tag->size() : key.size();
  return fmt::format("{}#{}{}", key.substr(0, at), salt, key.substr(at));
}

/// `HotKey::nodes` holds the owner of each sub-key. They may collide.
class Salt final : public HotKeyLayer {
 public:
  explicit Salt(const LayerInputs& inputs) : HotKeyLayer(inputs), params_(inputs.params) {}

 private:
  void widen(HotKey& hot) override {
    for (auto salt = static_cast<std::uint32_t>(hot.nodes.size()); salt < hot.fanout; ++salt)
      hot.nodes.push_back(owner_of(hot, salt));
  }

  void rehome(HotKey& hot, const Handover& /*handover*/) override {
    hot.nodes.front() = pass().keys.owner(hot.key);
    if (hot.nodes.front() == kNoNode) return;
    for (std::uint32_t salt = 1; salt < hot.nodes.size(); ++salt) {
      const NodeId from = std::exchange(hot.nodes[salt], owner_of(hot, salt));
      if (from == hot.nodes[salt]) continue;
      Operation operation{OperationKind::kCopyOut, from, hot.key, salt, params_[kCopyCost]};
      pass().nodes.perform(operation);
      operation.kind = OperationKind::kCopyIn;
      operation.node = hot.nodes[salt];
      pass().nodes.perform(operation);
      drop_key(pass().nodes, hot.key, from, salt);
    }
  }

  NodeId owner_of(const HotKey& hot, std::uint32_t salt) const {
    const std::string_view name = pass().keys.source().names({&hot.key, 1}).front();
    const NodeId owner = pass().layout.owner(salted_key(params_, name, salt));
    return owner != kNoNode ? owner : hot.nodes.front();
  }

  void narrow(HotKey& hot) override {
    for (std::uint32_t salt = hot.fanout; salt < hot.nodes.size(); ++salt) {
      copy_key(pass().nodes, hot.key, hot.nodes[salt], hot.nodes.front(), params_[kCopyCost], salt);
      drop_key(pass().nodes, hot.key, hot.nodes[salt], salt);
    }
    hot.nodes.resize(hot.fanout);
  }

  Reply serve_hot(const Request& request, HotKey& hot) override {
    Nodes& nodes = pass().nodes;
    if (request.is_write) {
      const auto salt =
          static_cast<std::uint32_t>(reduce(pass().random.at(request.position), hot.fanout));
      pass().events.off_owner += hot.nodes[salt] != request.owner ? 1 : 0;
      return serve_on(nodes, hot.nodes[salt], request, salt);
    }
    Reply reply;
    for (std::uint32_t salt = 0; salt < hot.fanout; ++salt) {
      reply = later_of(reply, serve_on(nodes, hot.nodes[salt], request, salt));
    }
    return reply;
  }

  Params params_;
};

void check_salt(const Params& params, const Stage& stage) {
  if (const std::string tag = stage.hasher().tag; params[kInTag] && !tag.empty() && tag != "{}") {
    throw UsageError("salt:in_tag=true knows only tags in braces, and {} has {}",
                     stage.strategy->name, in_quotes(tag));
  }
  // A key that is at once a number and hexadecimal fails only for its salt.
  const std::string sample = salted_key(params, "10", 1);
  try {
    stage.hasher()(sample);
  } catch (const UsageError&) {
    const bool is_encoded = stage.encoding && stage.encoding->append != nullptr;
    throw UsageError("salt makes keys such as {}, which the {} {} cannot take; try replicate",
                     in_quotes(sample),
                     is_encoded ? std::string(stage.encoding->name) : stage.hasher().name,
                     is_encoded ? "key encoding" : "hash");
  }
}

FirstAids salt_first_aid(const Symptoms& symptoms) {
  return symptoms.write_share > 0.5 ? FirstAids{{"salt"}} : FirstAids();
}

}  // namespace

MitigationInfo salt_mitigation() {
  return {.name = "salt",
          .summary = "splits a hot key into sub-keys: a write goes to one, a read to all",
          .asks = "a hot-key detector, and values that can be merged from parts, such as counters",
          .params = followed_by({kInTag, kCopyCost}, detection_params()),
          .needs = Ability::kSplitKeys,
          .first_aid = salt_first_aid,
          .traits =
              [](const Params& params) {
                return MitigationTraits{.state = DataPath::kReadAll,
                                        .detector = detection_kind(params)};
              },
          .check = check_salt,
          .sub_key = salted_key,
          .build = make_layer<Salt>};
}

}  // namespace skewbench::routing
