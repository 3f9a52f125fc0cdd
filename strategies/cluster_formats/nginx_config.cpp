// An `upstream` block of an nginx configuration.
#include <skewbench/core/numbers.h>
#include <skewbench/strategies/cluster_formats/formats.h>
#include <skewbench/strategies/cluster_formats/nginx_upstreams.h>

#include <algorithm>
#include <cctype>

namespace skewbench {
namespace {

constexpr TextParam kNginxPool{.name = "pool",
                               .help = "the upstream to read, if there are several"};

/// nginx looks such a name up when it starts.
bool is_host_name(std::string_view server) {
  return !server.starts_with("unix:") && !server.starts_with('[') &&
         server.find_first_not_of("0123456789.:") != std::string_view::npos;
}

/// The variables in a `hash` key. Its other text may be a secret salt.
std::vector<std::string> variables_in(std::string_view key) {
  std::vector<std::string> variables;
  const std::vector<std::string_view> pieces = split(key, '$');
  for (std::string_view piece : std::span(pieces).subspan(1)) {
    if (piece.starts_with('{')) piece.remove_prefix(1);
    const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    variables.push_back("$" +
                        std::string(piece.begin(), std::ranges::find_if_not(piece, is_letter)));
  }
  return variables;
}

class NginxPool {
 public:
  void read(const NginxDirective& directive) {
    const std::string& name = directive.words[0];
    if (name == "server" && directive.words.size() > 1) {
      add_server(directive.words);
    } else if (name == "include") {
      throw RunError(
          "{} cannot be read, and it is a part of this pool; `nginx -T` prints every file",
          in_quotes(directive.words.back()));
    } else if (is_one_of(name, {"hash", "ip_hash", "least_conn", "least_time", "random"})) {
      method_ = directive.words;  // The last one counts.
    } else if (!name.starts_with("keepalive") && !name.starts_with("check") &&
               !is_one_of(name, {"zone", "resolver", "resolver_timeout", "queue", "ntlm"})) {
      throw UsageError("{} may change where requests go, and is not modelled", in_quotes(name));
    }
  }

  ClusterFile finish() {
    if (method_[0] == "ip_hash") {
      throw UsageError("`ip_hash` has a rule of its own, which is not modelled; `hash` is");
    }
    if (method_[0] != "hash") throw UsageError("it does not hash: it goes by {}", method_[0]);
    const bool is_consistent = method_.size() == 3 && method_[2] == "consistent";
    if (method_.size() != 2 && !is_consistent) throw RunError("expected `hash KEY [consistent]`");
    if (nodes_.empty()) throw RunError("it has no servers");

    std::vector<std::string> notes;
    const auto remark = [&](std::string_view text, const std::vector<std::string>& names) {
      if (!names.empty()) notes.push_back(fmt::format("{}: {}", text, some_names(names)));
    };
    const bool is_uri = is_one_of(method_[1], {"$uri", "${uri}", "$document_uri"});
    if (!is_uri && !is_one_of(method_[1], {"$request_uri", "${request_uri}"})) {
      remark("the keys must be the very text that its `hash` line makes of these",
             variables_in(method_[1]));
    }
    remark("backups get no keys, even if all others fail", backups_);
    remark("past `max_conns`, which is not modelled, requests go elsewhere", limited_);
    if (!is_consistent) remark("each of these is taken to have one address", host_names_);
    const std::string spec =
        fmt::format("nginx:consistent={}:part={}", is_consistent, is_uri ? "uri" : "key");
    ClusterFile file{Cluster(std::move(nodes_)), modelled_strategy(spec), 1, std::move(notes)};
    file.scope.hashes_address = is_one_of(method_[1], {"$remote_addr", "${remote_addr}"});
    return file;
  }

 private:
  void add_server(const std::vector<std::string>& words) {
    Node node{.name = words[1]};
    for (const std::string_view word : std::span(words).subspan(2)) {
      const std::string_view option = word.substr(0, word.find('='));
      if (option == "weight") {
        const auto weight = try_word(word.substr(word.find('=') + 1));
        if (!weight || *weight == 0 || *weight > INT32_MAX) {
          throw RunError("the weight of {} is not a whole number above 0", in_quotes(node.name));
        }
        node.weight = static_cast<double>(*weight);
      } else if (word == "down") {
        node.health = Health::kDown;
      } else if (option == "max_conns") {
        if (word != "max_conns=0") limited_.push_back(node.name);
      } else if (!is_one_of(option, {"backup", "max_fails", "fail_timeout", "slow_start"})) {
        throw UsageError("{} on {} may change where requests go, and is not modelled",
                         in_quotes(option), in_quotes(node.name));
      }
    }
    if (std::ranges::count(words, "backup") > 0) {
      node.weight = 0;
      backups_.push_back(node.name);
    } else if (is_host_name(node.name)) {
      host_names_.push_back(node.name);
    }
    nodes_.push_back(std::move(node));
  }

  std::vector<std::string> method_{"round robin"};
  std::vector<Node> nodes_;
  std::vector<std::string> backups_;
  std::vector<std::string> limited_;
  std::vector<std::string> host_names_;
};

ClusterFile read_nginx_config(const ClusterText& file, const Params& params) {
  const NginxUpstreams found = read_nginx_upstreams(file);
  std::vector<std::string> names;
  for (const NginxUpstream& upstream : found.upstreams) {
    const bool shares_name =
        upstream.is_in_stream &&
        std::ranges::count(found.upstreams, upstream.name, &NginxUpstream::name) > 1;
    names.push_back((shares_name ? "stream/" : "") + upstream.name);
  }
  const std::string& wanted = params[kNginxPool];
  if (!found.missing_includes.empty() &&
      (names.empty() || (!wanted.empty() && std::ranges::count(names, wanted) == 0))) {
    throw RunError("found no pool{}, but could not read {}; `nginx -T` prints every file",
                   wanted.empty() ? "" : " " + in_quotes(wanted),
                   some_names(found.missing_includes));
  }
  const std::size_t chosen = chosen_part(names, "nginx", kNginxPool, params);
  return in_context("pool " + in_quotes(names[chosen]), [&] {
    NginxPool pool;
    for (const NginxDirective& directive : found.upstreams[chosen].directives)
      in_context(directive.place, [&] { pool.read(directive); });
    return pool.finish();
  });
}

bool is_nginx_config(const ClusterText& file) {
  return file.text.find('{') != std::string_view::npos &&
         std::ranges::any_of(file.lines, [](const DumpLine& line) {
           const std::string_view first = line.words[0].substr(0, line.words[0].find('{'));
           return is_one_of(first,
                            {"upstream", "http", "events", "location", "worker_processes"}) ||
                  (is_one_of(first, {"stream", "server"}) && line.words.back().ends_with('{'));
         });
}

}  // namespace

ClusterFormatInfo nginx_config_format() {
  return {.name = "nginx",
          .summary = "an `upstream` of nginx.conf and its includes, or of `nginx -T`",
          .params = {kNginxPool},
          .recognises = is_nginx_config,
          .read = read_nginx_config};
}

}  // namespace skewbench
