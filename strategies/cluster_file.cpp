#include <skewbench/core/byte_source.h>
#include <skewbench/core/csv_file.h>
#include <skewbench/core/error.h>
#include <skewbench/core/printed_reply.h>
#include <skewbench/strategies/cluster_formats/formats.h>

#include <algorithm>

namespace skewbench {
namespace {

std::vector<DumpLine> dump_lines(std::string_view text) {
  std::vector<DumpLine> lines;
  for (auto [rest, number] : filled_lines(text)) {
    if (is_terminal_talk(rest)) continue;
    lines.push_back({.number = number});
    while (!rest.empty()) {
      lines.back().words.push_back(rest.substr(0, rest.find_first_of(" \t")));
      rest = trimmed(rest.substr(lines.back().words.back().size()));
    }
  }
  return lines;
}

ClusterFile read_as_format(const ClusterText& file, const ClusterFormatChoice& format,
                           const Catalog<ClusterFormatInfo>& formats) {
  if (format->read != nullptr) return format->read(file, format.params);
  for (std::size_t i = formats.entries().size(); i > 0; --i) {
    const auto& entry = formats.entries()[i - 1];
    if (entry->recognises != nullptr && entry->recognises(file)) {
      return entry->read(file, formats.choose(entry->name).params);
    }
  }
  refuse_error_reply(file.text);
  // A CSV's header may be below a title.
  if (file.lines.empty() || has_node_header(file.text)) return read_node_csv(file.text, nullptr);
  throw RunError(
      "it has no CSV header with the column 'name', and is in no other format that `skewbench "
      "list cluster-formats` shows");
}

/// Puts the file's name before messages and notes.
template <class Read>
ClusterFile read_named(const std::string& path, const Read& read) {
  const std::string text = read_text_file(path);
  const std::string name = input_name(path);
  ClusterFile file =
      in_context(name, [&] { return read(ClusterText{path, text, dump_lines(text)}); });
  for (std::string& note : file.notes) note.insert(0, name + ": ");
  return file;
}

}  // namespace

ClusterFile read_cluster_files(std::span<const std::string> paths,
                               const ClusterFormatChoice& format,
                               const Catalog<ClusterFormatInfo>& formats) {
  if (paths.empty()) throw UsageError("there is no cluster file to read; give --cluster");
  ClusterFile whole = read_named(
      paths[0], [&](const ClusterText& file) { return read_as_format(file, format, formats); });
  for (const std::string& path : paths.subspan(1)) {
    ClusterFile more = read_named(path, [&](const ClusterText& file) {
      return in_context("as a CSV that adds to the first --cluster",
                        [&] { return read_node_csv(file.text, &whole); });
    });
    more.notes.insert(more.notes.begin(), whole.notes.begin(), whole.notes.end());
    whole = std::move(more);
  }
  return whole;
}

ClusterFile read_later_cluster_file(const std::string& path, const ClusterFormatChoice& first,
                                    const Catalog<ClusterFormatInfo>& formats) {
  return read_named(path, [&](const ClusterText& file) {
    const bool is_alike = first->recognises == nullptr || first->recognises(file);
    return read_as_format(file, is_alike ? first : formats.choose_default(), formats);
  });
}

ClusterFile parse_cluster(std::string_view text, std::string_view format) {
  const Catalog<ClusterFormatInfo> formats = builtin_cluster_formats();
  return read_as_format({"-", text, dump_lines(text)}, formats.choose(format), formats);
}

ClusterFile read_cluster_file(const std::string& path, std::string_view format) {
  const Catalog<ClusterFormatInfo> formats = builtin_cluster_formats();
  return read_cluster_files({&path, 1}, formats.choose(format), formats);
}

}  // namespace skewbench
