#pragma once

// What a reader should know besides the figures.

#include <skewbench/harness/engine/result.h>

#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// What the input lacked, and what its own order, times and clients decided. Its times are
/// mentioned only if they were `taken_unasked`.
std::vector<std::string> notes_on(const Result& result, bool taken_unasked);

/// Says which figures of these results a mitigation's cold start decided; empty if none.
std::string start_up_note(std::span<const Result> results, bool shows_windows);

}  // namespace skewbench
