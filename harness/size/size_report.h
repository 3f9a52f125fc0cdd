#pragma once

#include <skewbench/harness/report/table_writer.h>
#include <skewbench/harness/size/sizing.h>

#include <string>
#include <vector>

namespace skewbench {

/// The answer and its reasons, a sentence or two each. Names in them are not escaped.
std::vector<std::string> size_sentences(const Sizing& sizing);

/// Those of them that say what bursts have to do with it; empty if nothing.
std::string rush_sentences(const Sizing& sizing);

/// As text, those sentences; otherwise one row of `nodes`, `utilization` and `limit`.
void write_sizing(const Sizing& sizing, Format format, Output& out);

}  // namespace skewbench
