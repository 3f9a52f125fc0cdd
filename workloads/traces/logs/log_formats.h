#pragma once

#include <skewbench/workloads/traces/logs/log_pattern.h>

#include <string_view>
#include <vector>

namespace skewbench {

/// One way in which the lines of a log may be written.
struct LogLayout {
  std::string_view name;
  LogPattern pattern;
  bool has_messages = false;  ///< Lines about other things come between the requests.
  bool is_kcat = false;       ///< Each line is a record that was written to Kafka.
};

/// The layouts of the presets, bare and behind the header of syslog or a container's log. Where
/// several fit a line, the first is right.
const std::vector<LogLayout>& preset_log_layouts();

/// The layouts for the name of a preset, or for a format of one's own: nginx's log_format, bare or
/// as the whole directive, Apache's LogFormat, or the -f of kcat. Throws UsageError.
std::vector<LogLayout> log_layouts_for(std::string_view format);

}  // namespace skewbench
