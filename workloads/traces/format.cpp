#include <skewbench/workloads/traces/format.h>
#include <skewbench/workloads/traces/trace_file.h>

namespace skewbench {

void FormatInput::records(const Recorded& recorded) { file_->recorded = recorded; }

bool FormatInput::next_line(std::string_view& line) { return file_->lines().next(line); }

std::string_view FormatInput::next_bytes(std::size_t count) {
  InputBuffer& input = file_->bytes();
  while (input.unread().size() < count) {
    if (!input.refill()) break;
  }
  const std::string_view bytes = input.unread().substr(0, count);
  input.consume(bytes.size());
  return bytes;
}

void FormatInput::read_in_chunks(const std::function<void(FormatInput chunk)>& read) {
  file_->lines();  // Only the whole file is checked for being text.
  file_->read_in_chunks(read);
}

void FormatInput::add(TraceRow row) {
  if (!file_->wants_clients) row.client = kNoClient;
  file_->add(row);
}

void FormatInput::tally(std::string_view text, std::uint64_t count) { file_->tally(text, count); }

void FormatInput::fail(std::string_view why) const { file_->fail("{}", why); }

}  // namespace skewbench
