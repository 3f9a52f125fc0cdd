#pragma once

#include <skewbench/harness/advise/choice.h>
#include <skewbench/harness/study/study.h>
#include <skewbench/model/replay.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace skewbench::advise {

/// The requests of a question, and how they are divided between a search and its confirmation.
/// Its const functions may be called from any number of threads.
class TrialTraffic {
 public:
  /// `first` is the first scenario of `study`.
  TrialTraffic(const Study& study, Scenario first, std::uint64_t memory);

  /// Takes what the first count found. Call it before the rest, but for scenario() and open().
  void describe(const Result& standing);
  /// Mitigations are measured after this many requests.
  void set_warmup(std::uint64_t warmup);
  void set_moving() { is_moving_ = true; }

  bool is_generated() const { return first_.source->generator.has_value(); }
  /// Whether it has an order, and a measure that mitigations act on.
  bool is_ordered() const { return is_ordered_; }
  /// Whether it is judged by its windows.
  bool is_moving() const { return is_moving_; }
  std::uint64_t requests() const { return requests_; }
  std::uint64_t window() const { return window_; }
  std::uint64_t warmup() const { return warmup_; }
  /// Enough for most mitigations to settle, if the traffic can spare it.
  std::uint64_t usual_warmup() const;
  /// How far chance may raise the peak load of a short run, as a factor.
  double short_noise() const;

  /// The seeds and layouts that the question names, whole.
  std::vector<TrialCase> asked(bool is_mitigated) const;
  /// The same, as much of each as a search may see.
  std::vector<TrialCase> searched(bool is_mitigated) const;
  /// The next case that no search has seen, after `used` of them; nothing if there are no more.
  std::optional<TrialCase> unseen(bool is_mitigated, std::size_t used) const;

  Scenario scenario(const TrialCase& where) const;
  /// A trace is opened once. One thread at a time may count it.
  OpenSource open(const TrialCase& where) const;
  std::shared_ptr<const Replay> replay(const TrialCase& where, bool warms_up) const;
  /// The same measured requests of a short run, after at most one window of warm-up.
  std::shared_ptr<const Replay> brief_replay(const TrialCase& where) const;

 private:
  struct Drawn {
    std::once_flag once;
    std::shared_ptr<const Replay> replay;  // Null if it is too large to keep.
  };

  bool seeds_matter(bool is_mitigated) const;
  Span search_span(bool is_mitigated) const;
  std::shared_ptr<const Replay> draw(const TrialCase& where, std::uint64_t warmup,
                                     bool records) const;
  /// Drawn only once, if there is room to keep it.
  std::shared_ptr<const Replay> kept(const TrialCase& where, std::uint64_t warmup) const;

  Scenario first_;
  std::uint64_t seeds_;
  std::uint32_t layouts_;
  std::uint64_t memory_;
  std::optional<OpenSource> recorded_;
  std::uint64_t requests_ = 0;  // Of a trace, all that it has; of a generator, those measured.
  std::uint64_t nodes_ = 1;
  std::uint64_t window_ = 0;
  std::uint64_t warmup_ = 0;
  bool is_ordered_ = false;
  bool is_moving_ = false;

  mutable std::mutex mutex_;
  mutable std::map<std::pair<TrialCase, std::uint64_t>, Drawn> drawn_;  // By warm-up too.
  mutable std::uint64_t kept_bytes_ = 0;
};

}  // namespace skewbench::advise
