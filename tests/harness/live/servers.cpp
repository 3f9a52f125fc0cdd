#include "servers.h"

#include <skewbench/core/text.h>
#include <skewbench/harness/client/waiting.h>

#include <csignal>

#include "support/catch.h"

namespace skewbench::testing {

void eventually(const std::function<bool()>& is_so) {
  for (const auto deadline = time_after(Seconds(60)); !is_so(); nap()) {
    if (SteadyClock::now() > deadline) throw std::runtime_error("waited a minute in vain");
  }
}

ServerReply ask(const Address& server, const ServerCommand& command) {
  return Connection(server, {.timeout = Seconds(30)}).call(command);
}

pid_t process_of(const Address& server) {
  const auto id = ServerInfo(ask(server, {"INFO", "server"}).text).number("process_id");
  if (id == 0) throw std::runtime_error("the server does not give its process id");
  return static_cast<pid_t>(id);
}

std::map<std::string, std::string> contents(const Address& server) {
  std::map<std::string, std::string> found;
  for (const ServerReply& key : ask(server, {"KEYS", "*"}).items) {
    const bool expires = ask(server, {"TTL", key.text}).integer >= 0;
    found[key.text] = ask(server, {"DUMP", key.text}).text + (expires ? " expires" : "");
  }
  return found;
}

void check_all_match(const std::vector<CsvRow>& rows) {
  REQUIRE_FALSE(rows.empty());
  CHECK(column(rows, "measured_requests") == column(rows, "predicted_requests"));
  CHECK(column(rows, "measured_keys") == column(rows, "predicted_keys"));
}

BackgroundRun::BackgroundRun(const Shell& shell, const std::string& arguments) {
  const std::string id_file = files_.write("id", "");
  const std::string command = fmt::format("skewbench live {} 2>'{}' & echo $! >'{}'; wait $!",
                                          arguments, files_.write("messages", ""), id_file);
  outcome_ = std::async(std::launch::async, [&shell, command] { return shell.run(command); });
  eventually([&] { return file_bytes(id_file).ends_with('\n'); });
}

BackgroundRun::~BackgroundRun() {
  if (outcome_.valid()) signal(SIGKILL);
}

std::string BackgroundRun::messages() const { return file_bytes(files_.path("messages")); }

void BackgroundRun::await_message(const std::string& text) const {
  eventually([&] { return messages().find(text) != std::string::npos; });
}

std::vector<Address> BackgroundRun::spawned() const {
  std::vector<Address> addresses;
  for (const std::string said = messages(); const std::string_view word : split(said, ' ')) {
    if (word.starts_with("127.0.0.1:")) addresses.push_back(parse_address(word));
  }
  return addresses;
}

void BackgroundRun::signal(int number) const {
  if (outcome_.wait_for(Seconds(0)) == std::future_status::ready) return;
  kill(std::stoi(file_bytes(files_.path("id"))), number);
}

Outcome BackgroundRun::finish() {
  Outcome outcome = outcome_.get();
  outcome.err = messages();
  return outcome;
}

}  // namespace skewbench::testing
