#include <skewbench/core/text.h>
#include <skewbench/harness/live/driver.h>

#include <poll.h>

#include <utility>

namespace skewbench::live {
namespace {

using namespace std::chrono_literals;

/// Interrupts and silent servers are noticed within this time.
constexpr SteadyClock::duration kDriverTick = 100ms;
/// An open loop that is this far behind on one server waits, which bounds its memory.
constexpr std::size_t kLongestBacklog = std::size_t{1} << 20;
constexpr std::uint8_t kMostRedirects = 200;

}  // namespace

Driver::Driver(Fleet& fleet, StoredKeys& keys, Concurrency concurrency,
               const ServerCommand& set_arguments, const EvictionWatch* evictions)
    : fleet_(fleet),
      keys_(keys),
      concurrency_(concurrency),
      set_arguments_(set_arguments),
      evictions_(evictions),
      poller_(epoll_create1(EPOLL_CLOEXEC), "watch connections"),
      events_(1) {
  make_room_for_sites();
}

Driver::~Driver() {
  const auto deadline = time_after(fleet_.access().timeout / 2);
  for (Pipeline& pipeline : pipelines_) {
    if (fleet_.is_borrowed() && pipeline.is_busy()) pipeline.hang_up(deadline);
  }
}

void Driver::make_room_for_sites() {
  servers_.resize(fleet_.servers().size());
  tallies_.resize(fleet_.nodes().size());
}

void Driver::connect() {
  allow_many_connections();
  for (std::size_t server = 0; server < servers_.size(); ++server) connect(server);
}

void Driver::connect(std::size_t server) {
  if (std::exchange(servers_[server].is_connected, true)) return;
  for (std::size_t i = 0; i < concurrency_.connections; ++i) {
    watch(pipelines_.emplace_back(fleet_, server), EPOLL_CTL_ADD, EPOLLIN);
    servers_[server].idle.push_back(&pipelines_.back());
  }
  events_.resize(pipelines_.size());
}

void Driver::watch(Pipeline& pipeline, int operation, std::uint32_t events) {
  epoll_event event{.events = events, .data = {.ptr = &pipeline}};
  if (epoll_ctl(poller_.get(), operation, pipeline.connection().channel().descriptor(), &event) !=
      0) {
    throw RunError("cannot watch a connection: {}", std::strerror(errno));
  }
}

void Driver::send(Verb verb, KeyRef key, SteadyClock::time_point due) {
  const SiteId site = keys_.site(key);
  const std::size_t server = fleet_.server_of(site);
  // Filled in place: copying a command that was only just written stalls the processor.
  KeyCommand& command = servers_[server].waiting.emplace_back();
  command.start = due;
  command.key = key;
  command.site = site;
  command.verb = verb;
  ++unanswered_;
  if (servers_[server].waiting.size() < concurrency_.pipeline) return;
  const std::size_t too_many =
      due == SteadyClock::time_point() ? concurrency_.pipeline : kLongestBacklog;
  for (dispatch(server); servers_[server].waiting.size() >= too_many; dispatch(server)) {
    pump(kDriverTick);
  }
}

void Driver::wait_until(SteadyClock::time_point due) {
  constexpr SteadyClock::duration kLongestUnattended = 50us;
  auto now = SteadyClock::now();
  if (now >= due && now - last_pump_ > kLongestUnattended) pump(0s);
  for (; now < due; now = last_pump_) pump(std::min(due - now, kDriverTick));
}

void Driver::drain() {
  while (unanswered_ > 0) pump(kDriverTick);
}

std::vector<SiteTally> Driver::take_tallies() {
  return std::exchange(tallies_, std::vector<SiteTally>(tallies_.size()));
}

void Driver::dispatch(std::size_t server) {
  auto& [waiting, idle, is_connected] = servers_[server];
  if (!is_connected && !waiting.empty()) connect(server);
  while (!waiting.empty() && !idle.empty()) {
    Pipeline& pipeline = *idle.front();
    idle.pop_front();
    for (std::size_t i = 0; i < concurrency_.pipeline && !waiting.empty(); ++i) {
      pipeline.add(waiting.front(), keys_.name(waiting.front().key), set_arguments_);
      waiting.pop_front();
    }
    if (!pipeline.send()) watch(pipeline, EPOLL_CTL_MOD, EPOLLIN | EPOLLOUT);
  }
}

void Driver::pump(SteadyClock::duration longest_wait) {
  for (std::size_t server = 0; server < servers_.size(); ++server) dispatch(server);
  const bool is_whole_tick = longest_wait == kDriverTick;
  if (!is_whole_tick && longest_wait > 0s) {  // epoll_wait counts in whole milliseconds.
    pollfd watched{.fd = poller_.get(), .events = POLLIN};
    const timespec length{.tv_nsec = longest_wait / 1ns};
    ppoll(&watched, 1, &length, nullptr);
  }
  const int ready = epoll_wait(poller_.get(), events_.data(), static_cast<int>(events_.size()),
                               is_whole_tick ? kDriverTick / 1ms : 0);
  for (const epoll_event& event : std::span(events_).first(std::max(ready, 0))) {
    Pipeline& pipeline = *static_cast<Pipeline*>(event.data.ptr);
    if ((event.events & EPOLLOUT) != 0 && pipeline.send()) watch(pipeline, EPOLL_CTL_MOD, EPOLLIN);
    if (event.events != EPOLLOUT) take_answers(pipeline);
  }
  last_pump_ = SteadyClock::now();
  throw_if_interrupted();
  if (evictions_ != nullptr) evictions_->check();
  // After Ctrl-Z the wait fails, and replies have not been looked for yet.
  if (ready >= 0 && last_pump_ > next_silence_check_) check_for_silence();
}

void Driver::take_answers(Pipeline& pipeline) {
  if (!pipeline.is_busy()) {
    if (pipeline.renew_if_closed(fleet_)) watch(pipeline, EPOLL_CTL_ADD, EPOLLIN);
    return;
  }
  pipeline.receive();
  while (const KeyCommand* const command = pipeline.next_answered()) {
    if (pipeline.answer().is_error) {
      redirect(*command, pipeline);
      continue;
    }
    if (command->verb == Verb::kAsking) continue;
    --unanswered_;
    SiteTally& tally = tallies_[command->site];
    if (command->verb == Verb::kExists) tally.found += pipeline.answer().integer;
    if (command->verb != Verb::kGet && command->verb != Verb::kSet) continue;
    ++tally.requests;
    tally.latencies.add(Seconds(pipeline.last_active() - command->start).count());
  }
  if (!pipeline.is_busy()) servers_[pipeline.server()].idle.push_back(&pipeline);
}

/// `MOVED slot address` holds from now on; `ASK slot address` for this command only.
void Driver::redirect(KeyCommand command, Pipeline& from) {
  const std::string& error = from.answer().error;
  const std::vector<std::string_view> words = split(error, ' ');
  command.asks_first = words[0] == "ASK";
  const bool is_redirect = words.size() == 3 && (command.asks_first || words[0] == "MOVED");
  if (!is_redirect || fleet_.kind() != FleetKind::kCluster || command.verb == Verb::kAsking) {
    throw from.connection().refused(name_of(command.verb), error);
  }
  if (++command.redirects > kMostRedirects) {
    throw RunError("the cluster keeps redirecting slot {}; `redis-cli --cluster check` can say why",
                   words[1]);
  }
  ++redirects_;
  command.site = fleet_.site_at(parse_address(words[2], from.connection().address().host));
  if (!command.asks_first) keys_.set_site(command.key, command.site);
  make_room_for_sites();
  servers_[fleet_.server_of(command.site)].waiting.push_back(command);
}

void Driver::check_for_silence() {
  next_silence_check_ = last_pump_ + kDriverTick;
  for (Pipeline& pipeline : pipelines_) {
    if (pipeline.is_busy() && last_pump_ - pipeline.last_active() > fleet_.access().timeout) {
      throw pipeline.connection().channel().silent();
    }
  }
}

}  // namespace skewbench::live
