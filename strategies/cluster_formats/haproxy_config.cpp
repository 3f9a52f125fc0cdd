// A `backend` or `listen` section of haproxy.cfg, with what it inherits from `defaults`.
#include <skewbench/core/numbers.h>
#include <skewbench/core/printed_reply.h>
#include <skewbench/strategies/cluster_formats/formats.h>

#include <algorithm>

namespace skewbench {
namespace {

constexpr TextParam kHaproxyPool{.name = "pool",
                                 .help = "the backend to read, if there are several"};

struct HaproxyLine {
  std::uint64_t number = 0;
  std::vector<std::string> words;  ///< At least one.
  bool is_conditional = false;     ///< It is between `.if` and `.endif`.

  std::string_view operator[](std::size_t at) const {
    return at < words.size() ? std::string_view(words[at]) : "";
  }
};

struct HaproxySection {
  HaproxyLine head;
  std::vector<HaproxyLine> lines;
  std::optional<std::size_t> defaults;  ///< An earlier section.
};

std::vector<std::string> haproxy_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size() && (quote != 0 || line[at] != '#'); ++at) {
    if (quote == 0 && (line[at] == ' ' || line[at] == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 ? line[at] == '"' || line[at] == '\'' : line[at] == quote) {
      quote = quote == 0 ? line[at] : '\0';
    } else {
      at += line[at] == '\\' && quote != '\'' && at + 1 < line.size();
      words.back() += line[at];
    }
  }
  return words;
}

/// The latest `defaults`, or the one that `from` names.
std::optional<std::size_t> defaults_of(const HaproxyLine& head,
                                       const std::vector<HaproxySection>& earlier,
                                       const std::vector<std::size_t>& defaults) {
  const std::size_t from = std::ranges::find(head.words, "from") - head.words.begin();
  if (head[from + 1].empty()) {
    if (head[0] == "defaults" || defaults.empty()) return std::nullopt;
    return defaults.back();
  }
  for (const std::size_t section : defaults) {
    if (earlier[section].head[1] == head[from + 1]) return section;
  }
  throw RunError(
      "line {}: no defaults above are named {}; if another file has them, join the files",
      head.number, in_quotes(head[from + 1]));
}

std::vector<HaproxySection> haproxy_sections(std::string_view text) {
  std::vector<HaproxySection> sections;
  std::vector<std::size_t> defaults;
  int conditions = 0;
  for (const auto [content, number] : filled_lines(text)) {
    HaproxyLine line{number, haproxy_words(content), conditions > 0};
    if (line.words.empty()) continue;
    conditions += (line[0] == ".if") - (line[0] == ".endif");
    if (is_one_of(line[0],
                  {"defaults", "backend", "listen", "frontend", "global", "peers", "resolvers",
                   "ring", "userlist", "mailers", "cache", "program", "http-errors", "fcgi-app",
                   "log-forward", "crt-store", "traces", "acme"})) {
      sections.push_back({line, {}, defaults_of(line, sections, defaults)});
      if (line[0] == "defaults") defaults.push_back(sections.size() - 1);
    } else if (!sections.empty()) {
      sections.back().lines.push_back(std::move(line));
    }
  }
  return sections;
}

bool rewrites_uri(const HaproxyLine& line) {
  return line[0] == "http-request" &&
         is_one_of(line[1], {"set-uri", "set-path", "set-pathq", "set-query", "replace-uri",
                             "replace-path", "replace-pathq", "normalize-uri"});
}

/// Takes the lines of a pool's defaults, and then its own.
class HaproxyPool {
 public:
  void read(const HaproxySection& section) {
    // A file without defaults is taken to be a part of one whose defaults say `mode http`.
    if (section.head[0] == "defaults" && !section.defaults) is_http_ = false;
    for (const HaproxyLine& line : section.lines) {
      on_line(line.number, [&] {
        if (read_line(line) && (line.is_conditional || section.head.is_conditional)) {
          throw UsageError("`{}` is under `.if`, whose outcome the file does not show", line[0]);
        }
      });
    }
  }

  ClusterFile finish() {
    const std::string spec = "haproxy" + hash_type_params() + balance_params();
    if (!exception_.empty()) throw UsageError("{}, which is not modelled", exception_);
    if (is_consistent() && is_bounded_) {
      throw UsageError(
          "`hash-balance-factor` moves requests by load, which is not modelled; without that "
          "line, `--mitigation bounded` shows such a rule");
    }
    if (is_consistent() && hashes_addresses_) {
      throw UsageError("`hash-key` puts servers on the ring by address, which is not modelled");
    }
    if (!backups_.empty()) {
      notes_.push_back("backups get no keys, even if all others fail: " + some_names(backups_));
    }
    if (!unchecked_.empty()) {
      notes_.push_back("without `check`, HAProxy does not mark these down as `fail=` does: " +
                       some_names(unchecked_));
    }
    ClusterFile file{Cluster(std::move(nodes_)), modelled_strategy(spec), 1, std::move(notes_)};
    file.scope.hashes_address = balance_[1] == "source";
    return file;
  }

  bool hashes_uri() const { return balance_[1] == "uri"; }

 private:
  struct Server {
    Node node;
    bool is_backup = false;
    bool is_checked = false;
    bool hashes_address = false;
  };

  /// Returns whether the line bears on placement.
  bool read_line(const HaproxyLine& line) {
    if (line[0] == "mode") {
      is_http_ = line[1] == "http";
    } else if (line[0] == "balance") {
      balance_ = line;
    } else if (line[0] == "hash-type") {
      hash_type_ = line;
    } else if (line[0] == "hash-balance-factor") {
      is_bounded_ = line[1] != "0";
    } else if (line[0] == "default-server") {
      const Server before = default_server_;
      read_server_options(line, 1, default_server_);
      return before.node != default_server_.node || before.is_backup != default_server_.is_backup;
    } else if (line[0] == "server") {
      add_server(line);
    } else if (line[0] == "server-template") {
      exception_ =
          fmt::format("line {}: `server-template` takes its servers from DNS", line.number);
    } else if (is_one_of(line[0], {"stick", "cookie", "use-server", "persist", "dispatch"})) {
      exception_ =
          fmt::format("line {}: `{}` picks a server before the hash does", line.number, line[0]);
    } else if (rewrites_uri(line)) {
      rewrite_ =
          fmt::format("line {}: `{}` changes the URI before it is hashed", line.number, line[1]);
    } else {
      return false;
    }
    return true;
  }

  static void read_server_options(const HaproxyLine& line, std::size_t at, Server& server) {
    const auto number = [&] {
      if (const auto value = try_word(line[++at]); value && *value <= INT32_MAX) return *value;
      throw RunError("`{}` needs a number that is written out", line[at - 1]);
    };
    for (; at < line.words.size(); ++at) {
      const std::string_view word = line[at];
      if (word == "weight") server.node.weight = number();
      if (word == "id") server.node.id = number();
      if (word == "hash-key") server.hashes_address = line[++at] != "id";
      if (is_one_of(word, {"backup", "no-backup"})) server.is_backup = word == "backup";
      if (is_one_of(word, {"check", "no-check", "track"})) server.is_checked = word != "no-check";
      if (is_one_of(word, {"disabled", "enabled"}))
        server.node.health = word == "enabled" ? Health::kUp : Health::kDown;
      // Their values are the operator's own words, and may spell an option.
      at += is_one_of(word, {"cookie", "track", "resolvers", "agent-send", "namespace", "guid"});
    }
  }

  void add_server(const HaproxyLine& line) {
    if (line.words.size() < 3) throw RunError("a server needs a name and an address");
    Server server = default_server_;
    server.node.name = line[1];
    read_server_options(line, 3, server);
    if (server.is_backup) {
      server.node.weight = 0;  // It still uses up an id.
      backups_.push_back(server.node.name);
    }
    if (server.node.weight > 0 && server.node.health == Health::kUp) {
      if (!server.is_checked) unchecked_.push_back(server.node.name);
      hashes_addresses_ = hashes_addresses_ || server.hashes_address;
    }
    nodes_.push_back(std::move(server.node));
  }

  bool is_consistent() const { return hash_type_[1] == "consistent"; }

  std::string hash_type_params() const {
    const std::string type = fmt::format(":type={}", hash_type_[1]);
    if (hash_type_[2].empty()) return fmt::format("{}:avalanche={}", type, is_consistent());
    return fmt::format("{}:hash={}:avalanche={}", type, hash_type_[2],
                       hash_type_[3] == "avalanche");
  }

  std::string balance_params() {
    const std::string_view method = balance_[1].substr(0, balance_[1].find('('));
    if (method == "source") return ":balance=source";
    if (!is_one_of(method, {"uri", "url_param", "hdr", "hash", "rdp-cookie"})) {
      throw UsageError("it does not hash: {}", method.empty()
                                                   ? "it has no `balance` line"
                                                   : "its `balance` is " + in_quotes(method));
    }
    if (!is_http_ && is_one_of(method, {"uri", "url_param", "hdr"})) {
      throw UsageError("it does not hash: without `mode http`, `balance {}` goes round robin",
                       method);
    }
    if (method != "uri") {
      if (balance_[2] == "use_domain_only") exception_ = "`use_domain_only` cuts the header";
      // An expression's converters may hold a secret.
      const std::string_view source = method == "hdr" ? balance_[1] : balance_[2];
      notes_.push_back(fmt::format("it hashes by `{}` {}, so the keys must be those values", method,
                                   in_quotes(source.substr(0, source.find(',')))));
      return "";
    }
    if (!rewrite_.empty()) exception_ = rewrite_;
    std::string params = std::ranges::count(balance_.words, "whole") > 0 ? "" : ":part=path";
    for (std::size_t at = 2; at < balance_.words.size(); ++at) {
      if (is_one_of(balance_[at], {"depth", "len"}))
        params += fmt::format(":{}={}", balance_[at], balance_[at + 1]);
    }
    return params;
  }

  HaproxyLine balance_;
  HaproxyLine hash_type_{.words = {"hash-type", "map-based"}};
  Server default_server_;
  bool is_http_ = true;
  bool is_bounded_ = false;
  bool hashes_addresses_ = false;
  std::string exception_;  // To placement by the hash alone.
  std::string rewrite_;
  std::vector<Node> nodes_;
  std::vector<std::string> backups_;
  std::vector<std::string> unchecked_;
  std::vector<std::string> notes_;
};

ClusterFile read_haproxy_config(const ClusterText& file, const Params& params) {
  const std::vector<HaproxySection> sections = haproxy_sections(file.text);
  const auto is_server = [](const HaproxyLine& line) {
    return is_one_of(line[0], {"server", "server-template"});
  };
  std::vector<std::string> names;
  std::vector<const HaproxySection*> pools;
  for (const HaproxySection& section : sections) {
    if (is_one_of(section.head[0], {"backend", "listen"}) &&
        std::ranges::any_of(section.lines, is_server)) {
      names.emplace_back(section.head[1]);
      pools.push_back(&section);
    }
  }
  const std::size_t chosen = chosen_part(names, "haproxy", kHaproxyPool, params);
  std::vector<const HaproxySection*> lineage{pools[chosen]};
  while (lineage.back()->defaults) lineage.push_back(&sections[*lineage.back()->defaults]);
  return in_context("pool " + in_quotes(names[chosen]), [&] {
    HaproxyPool pool;
    for (; !lineage.empty(); lineage.pop_back()) pool.read(*lineage.back());
    ClusterFile read = pool.finish();
    for (const HaproxySection& other : sections) {
      if (!is_one_of(other.head[0], {"backend", "listen", "frontend"})) continue;
      if (other.head[1] != names[chosen]) read.scope.other_pools.emplace_back(other.head[1]);
      const auto rewrite = std::ranges::find_if(other.lines, rewrites_uri);
      if (other.head[0] != "frontend" || rewrite == other.lines.end() || !pool.hashes_uri())
        continue;
      read.notes.push_back(
          fmt::format("line {}: if that frontend's `{}` applies to this pool, the keys must be the "
                      "URIs after it",
                      rewrite->number, (*rewrite)[1]));
    }
    return read;
  });
}

bool starts_haproxy_section(const DumpLine& line) {
  return is_one_of(line.words[0], {"backend", "listen", "frontend"}) && line.words.size() > 1 &&
         !line.words.back().ends_with(';');
}

}  // namespace

ClusterFormatInfo haproxy_config_format() {
  return {.name = "haproxy",
          .summary = "a `backend` or `listen` section of haproxy.cfg",
          .params = {kHaproxyPool},
          .recognises =
              [](const ClusterText& file) {
                return std::ranges::any_of(file.lines, starts_haproxy_section);
              },
          .read = read_haproxy_config};
}

}  // namespace skewbench
