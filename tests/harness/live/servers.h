#pragma once

// Real servers on loopback, and runs of the program that a test can watch and disturb.

#include <skewbench/harness/client/connection.h>
#include <skewbench/harness/live/spawned/spawned_servers.h>

#include <functional>
#include <future>
#include <map>

#include "support/program.h"

namespace skewbench::testing {

/// Polls, and throws if a minute is not enough.
void eventually(const std::function<bool()>& is_so);

ServerReply ask(const Address& server, const ServerCommand& command);
pid_t process_of(const Address& server);

/// Every key of the server with its serialised value and whether it expires.
std::map<std::string, std::string> contents(const Address& server);

/// Checks that each count of the table was measured and is as predicted.
void check_all_match(const std::vector<CsvRow>& rows);

/// `skewbench live ARGUMENTS` in the background. It is killed if the test does not wait for it.
class BackgroundRun {
 public:
  BackgroundRun(const Shell& shell, const std::string& arguments);
  ~BackgroundRun();

  void await_message(const std::string& text) const;
  /// The servers that it has said it started.
  std::vector<Address> spawned() const;
  void signal(int number) const;
  Outcome finish();

 private:
  std::string messages() const;

  TempFolder files_;
  std::future<Outcome> outcome_;
};

}  // namespace skewbench::testing
