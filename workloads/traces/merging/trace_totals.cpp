#include <skewbench/core/numbers.h>
#include <skewbench/workloads/traces/merging/trace_notes.h>
#include <skewbench/workloads/traces/merging/trace_totals.h>

#include <algorithm>
#include <optional>

namespace skewbench {
namespace {

/// How files with times were played, unless that was just as they were given.
std::optional<std::string> note_on_order(std::span<const TracePart> parts) {
  std::vector<TimeSpan> spans;
  for (const TracePart& part : parts) {
    if (part.found.sums.requests > 0) spans.push_back(part.span);
  }
  const bool as_given = std::ranges::is_sorted(spans, {}, &TimeSpan::first);
  std::ranges::sort(spans, {},
                    [](const TimeSpan& span) { return std::pair(span.first, span.last); });
  if (std::ranges::adjacent_find(spans, [](const TimeSpan& earlier, const TimeSpan& later) {
        return later.first < earlier.last;
      }) != spans.end()) {
    return "files overlap in time, and were merged by it";
  }
  if (as_given) return std::nullopt;
  return "the files were played in order of time, not in the order given";
}

}  // namespace

WorkloadTotals trace_totals(std::span<const TracePart> parts, std::vector<std::string> notes) {
  WorkloadTotals totals;
  TraceSums sums;
  TraceNotes file_notes;
  std::uint64_t uncounted = 0;
  Recorded by_all{.sizes = true, .operations = true, .times = true};
  Recorded by_any{.order = false, .traffic = false};
  for (const TracePart& part : parts) {
    const FileFindings& found = part.found;
    for (const auto& [text, count] : found.notes) file_notes.add(part.name, text, count);
    totals.captures += found.capture.has_value();
    // An export in several parts may have a part that is only a header.
    if (found.sums.requests == 0) {
      file_notes.add(part.name, "no requests were found");
      ++totals.idle_captures;
      continue;
    }
    if (part.repeated_writes > 0) {
      file_notes.add(
          part.name,
          "writes left out because another capture has them too, as with a replica and its master",
          part.repeated_writes);
    }
    uncounted += part.uncounted.requests;
    const std::uint64_t requests =
        found.sums.requests - part.uncounted.requests - part.repeated_writes;
    sums.writes += found.sums.writes - part.uncounted.writes - part.repeated_writes;
    if (__builtin_add_overflow(sums.requests, requests, &sums.requests) ||
        __builtin_add_overflow(sums.bytes, found.sums.bytes, &sums.bytes)) {
      throw InputError("{}: {}", part.name, TraceSums::kTooLarge);
    }
    for (const auto trait : {&Recorded::sizes, &Recorded::operations, &Recorded::order,
                             &Recorded::times, &Recorded::traffic}) {
      by_all.*trait &= found.recorded.*trait;
      by_any.*trait |= found.recorded.*trait;
    }
  }
  if (sums.requests == 0) throw InputError("{}: no requests were found", parts.front().name);

  totals.requests = sums.requests;
  totals.has_order = by_all.order;
  totals.is_traffic = by_all.traffic;
  if (by_all.sizes) totals.bytes = sums.bytes;
  if (by_all.operations) totals.writes = sums.writes;
  if (by_all.times) totals.seconds = 0;
  if (totals.captures < parts.size()) totals.captures = totals.idle_captures = 0;

  totals.notes = file_notes.sentences();
  if (by_all.times && by_all.order) {
    if (const auto note = note_on_order(parts)) totals.notes.push_back(*note);
  }
  std::ranges::move(notes, std::back_inserter(totals.notes));
  if (uncounted > 0) {
    totals.notes.push_back("requests left out because not every capture covers their time: " +
                           with_commas(uncounted));
  }
  for (const auto& [trait, what] :
       {std::pair(&Recorded::sizes, "sizes"), std::pair(&Recorded::operations, "operations"),
        std::pair(&Recorded::order, "the order of requests"),
        std::pair(&Recorded::times, "times")}) {
    if (by_any.*trait && !(by_all.*trait)) {
      totals.notes.push_back(fmt::format("only some files record {}, so none is used", what));
    }
  }
  if (by_any.traffic && !by_all.traffic) {
    totals.notes.emplace_back(
        "some files list stored keys, so the requests of the others count only as keys");
  }
  return totals;
}

}  // namespace skewbench
