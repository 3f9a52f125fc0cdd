#pragma once

#include <skewbench/harness/advise/excerpt.h>
#include <skewbench/harness/advise/traffic.h>
#include <skewbench/harness/engine/source_run.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <span>
#include <tuple>

namespace skewbench::advise {

/// Tries settings on one question's traffic, and remembers how they did. Any number of threads may
/// call run().
class Trials {
 public:
  /// Counts `standing`, which is what runs now, and finds out whether the traffic moves.
  Trials(const Study& study, const Scenario& first, PlacingPtr standing, const Catalogs& catalogs,
         const Resources& resources);

  const TrialTraffic& traffic() const { return traffic_; }
  const MitigationStack& none() const { return none_; }
  /// Its first case, with a diagnosis.
  const Result& standing() const { return standing_; }

  /// The placing's course in that layout, with the copies that the stack runs on. Throws UsageError
  /// if it cannot have them.
  Course course_of(const Setting& setting, std::uint32_t layout) const;
  /// Counts each course without a mitigation, in one scan.
  std::vector<Result> count(BuiltCourses& built,
                            std::span<const std::shared_ptr<const Course>> courses,
                            const TrialCase& where, const Needs& needs = {}) const;
  /// The peak load if every key had one request.
  double key_peak(const PlacingPtr& placing, const TrialCase& where) const;
  /// Counts them in one scan, which run() would otherwise do one by one.
  void count_ahead(std::span<const PlacingPtr> placings, const TrialCase& where) const;
  std::shared_ptr<const BuiltCourse> built(const PlacingPtr& placing) const;

  /// Call it before any mitigation is tried, while nothing runs.
  void set_warmup(std::uint64_t warmup);
  /// That of what runs now, over the requests that mitigations are measured on.
  double load_after_warmup() const;
  /// Cuts the excerpts from one of the cases that a search may see.
  void prepare_excerpts(const TrialCase& where);
  const TrialCase& excerpt() const { return excerpt_; }

  /// Nothing if the mitigation does not fit in memory.
  std::optional<Trial> run(const Setting& setting, const TrialCase& where) const;

  /// Each choice's worst case as the main job runs it. Nothing can be tried after this.
  std::vector<Result> rows_of(std::span<const Choice> choices, Needs needs);

 private:
  /// A course with its layouts.
  struct Ready {
    std::shared_ptr<const Course> course;
    std::shared_ptr<const BuiltCourse> built;
  };

  Ready ready(const Setting& setting, std::uint32_t layout) const;
  Ready settled(const Setting& setting, const TrialCase& where) const;
  Result counted(const Ready& course, const TrialCase& where, Ready* taken = nullptr) const;
  Trial simulated(const Setting& setting, const TrialCase& where, const Replay& replay,
                  std::uint64_t memory) const;
  std::optional<Trial> run_anew(const Setting& setting, const TrialCase& where) const;
  /// Nothing if it does not fit in memory.
  std::optional<Trial> fitted(const Setting& setting, const TrialCase& where,
                              const Replay& replay) const;
  bool settles_at_once(const Setting& setting) const;
  bool has_windows_past_chance() const;
  /// Not yet run. `built` gains its courses.
  Result row_for(const Choice& choice, BuiltCourses& built) const;

  TrialTraffic traffic_;
  PlacingPtr placing_;
  MitigationStack none_;
  Resources resources_;
  Result standing_;
  TrialCase excerpt_;
  std::vector<std::shared_ptr<const Replay>> excerpts_;  // By lead_of().

  mutable TimingKeys timing_keys_;
  mutable std::recursive_mutex mutex_;  // For these three, and for counting.
  mutable std::map<std::tuple<const Course*, std::uint32_t, std::uint32_t>, Ready> ready_;
  mutable std::map<std::pair<const Course*, std::uint64_t>, std::pair<Result, Ready>> counted_;
  mutable std::map<std::tuple<const Placing*, std::string, TrialCase>, std::optional<Trial>>
      trials_;
  mutable std::shared_mutex all_memory_;
};

}  // namespace skewbench::advise
