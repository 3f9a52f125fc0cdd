#include <skewbench/core/numbers.h>
#include <skewbench/workloads/traces/merging/trace_notes.h>

#include <fmt/core.h>

namespace skewbench {

void TraceNotes::add(const std::string& file, const std::string& text, std::uint64_t count) {
  SharedNote& note = notes_.try_emplace(text, SharedNote{notes_.size(), file}).first->second;
  ++note.files;
  note.count += count;
}

std::vector<std::string> TraceNotes::sentences() const {
  std::vector<std::string> sentences(notes_.size());
  for (const auto& [text, note] : notes_) {
    const std::string others = note.files > 1 ? fmt::format(" and {} more", note.files - 1) : "";
    const std::string count = note.count > 0 ? ": " + with_commas(note.count) : "";
    sentences[note.position] = fmt::format("{}{}: {}{}", note.first_file, others, text, count);
  }
  return sentences;
}

}  // namespace skewbench
