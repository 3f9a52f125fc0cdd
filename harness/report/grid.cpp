#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/report/grid.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace skewbench {

namespace {

constexpr std::size_t kColumnGap = 2;

std::string ended_line(const std::string& line) {
  return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
}

/// What these columns take, with a gap after each that is not empty.
std::size_t span_of(const std::vector<std::size_t>& widths, std::size_t first, std::size_t end) {
  std::size_t span = 0;
  for (std::size_t i = first; i < end; ++i) span += widths[i] == 0 ? 0 : widths[i] + kColumnGap;
  return span;
}

/// Takes as many characters off the front of `word` as fit in `room` columns.
std::string_view take_fitting(std::string_view& word, std::size_t room) {
  std::string_view rest = word;
  const auto taken = [&] { return word.substr(0, word.size() - rest.size()); };
  while (!rest.empty() && display_width(taken()) + 1 < room) take_code_point(rest);
  const std::string_view piece = taken();
  word = rest;
  return piece;
}

}  // namespace

std::vector<std::size_t> Grid::widths() const {
  std::vector<std::size_t> widths(alignments_.size());
  for (const GridLine& row : rows_) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(row.cells[i]));
    }
  }
  return widths;
}

std::size_t Grid::width() const {
  return std::max(span_of(widths(), 0, alignments_.size()), kColumnGap) - kColumnGap;
}

std::string Grid::cells_of(const GridLine& row, const std::vector<std::size_t>& widths,
                           std::size_t first, std::size_t end) const {
  std::string line;
  for (std::size_t i = first; i < std::min(end, row.cells.size()); ++i) {
    if (widths[i] == 0) continue;
    const std::string padding(widths[i] - display_width(row.cells[i]), ' ');
    line += alignments_[i] == 'r' ? padding + row.cells[i] : row.cells[i] + padding;
    line.append(kColumnGap, ' ');
  }
  return line;
}

std::string Grid::text(std::string_view indent) const {
  const std::vector<std::size_t> all = widths();
  std::string out;
  for (const GridLine& row : rows_)
    out += ended_line(std::string(indent) + row.line + cells_of(row, all, 0, all.size()));
  return out;
}

std::string Grid::fitted(std::string_view indent, std::size_t labels) const {
  constexpr std::size_t kMostLabelRoom = 40;
  constexpr std::size_t kLeastLabelRoom = 4;
  if (indent.size() + width() <= kLineWidth) return text(indent);
  const std::vector<std::size_t> all = widths();
  const std::size_t room = kLineWidth + kColumnGap - indent.size();
  const std::size_t label_span = span_of(all, 0, labels);
  const std::size_t figure_span = span_of(all, labels, all.size());
  // Short labels stay beside their figures, even if those then need bands.
  const std::size_t label_room = label_span <= kMostLabelRoom            ? label_span
                                 : figure_span + kLeastLabelRoom <= room ? room - figure_span
                                                                         : kLeastLabelRoom;
  std::string out;
  for (std::size_t first = labels, end = 0; first < all.size(); first = end) {
    for (end = first + 1; end < all.size() && label_room + span_of(all, first, end + 1) <= room;)
      ++end;
    if (first > labels) out += '\n';
    for (const GridLine& row : rows_) {
      std::string label = cells_of(row, all, 0, labels);
      if (label_span > label_room && !row.cells.empty()) {
        std::vector<std::string> parts(row.cells.begin(), row.cells.begin() + labels);
        std::erase(parts, "");
        label = joined(parts, ", ");
        if (display_width(label) + kColumnGap > label_room)
          out += wrapped(std::exchange(label, ""), indent);
        label.append(label_room - display_width(label), ' ');
      }
      out += ended_line(std::string(indent) + row.line + label + cells_of(row, all, first, end));
    }
  }
  return out;
}

std::size_t display_width(std::string_view text) {
  // fmt pads by display width, which is never more than the number of bytes.
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

std::string wrapped(std::string_view text, std::string_view lead) {
  return wrapped_items(split(text, ' '), lead);
}

std::string wrapped_items(const std::vector<std::string_view>& items, std::string_view lead) {
  const std::size_t margin = display_width(lead);
  std::string out(lead);
  std::size_t column = margin;
  for (std::string_view word : items) {
    while (margin < kLineWidth / 2 && margin + display_width(word) > kLineWidth) {
      if (column > margin) out += '\n' + std::string(margin, ' ');
      out += take_fitting(word, kLineWidth - margin);
      column = kLineWidth;
    }
    const std::size_t width = display_width(word);
    if (column > margin && column + 1 + width > kLineWidth) {
      out += '\n' + std::string(margin, ' ');
      column = margin;
    } else if (column > margin) {
      out += ' ';
      ++column;
    }
    out += word;
    column += width;
  }
  return out + '\n';
}

std::string wrapped_command(std::string_view command, std::size_t indent) {
  std::vector<std::string> options(1);
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (quote == 0 && command.substr(i).starts_with(" --")) options.emplace_back();
    if (quote == 0 && (command[i] == '\'' || command[i] == '"')) {
      quote = command[i];
    } else if (command[i] == quote) {
      quote = 0;
    }
    options.back() += command[i];
  }
  std::string out;
  std::string line(indent, ' ');
  for (const std::string& option : options) {
    if (line.size() > indent + 1 && display_width(line + option) + 2 > kLineWidth) {
      out += line + " \\\n";
      line.assign(indent + 1, ' ');
    }
    line += option;
  }
  return out + line + '\n';
}

std::string short_name(std::string_view name) {
  constexpr std::size_t kKeptAtEachEnd = 22;
  std::string text = escaped(name);
  if (text.empty()) return "\"\"";
  if (display_width(text) <= 2 * kKeptAtEachEnd + 1) return text;
  const auto start_of_character = [&](std::size_t at) {
    while ((text[at] & 0xC0) == 0x80) --at;
    return at;
  };
  return text.substr(0, start_of_character(kKeptAtEachEnd)) + "…" +
         text.substr(start_of_character(text.size() - kKeptAtEachEnd));
}

std::string change_text(double ratio) {
  return std::abs(ratio - 1) < 0.0005 ? "0%" : fmt::format("{:+.1f}%", 100 * (ratio - 1));
}

std::string readable_count(double count) {
  if (count < 1e6) return with_commas(std::llround(count));
  if (count < 999.5e6) return fmt::format("{:.3g} million", count / 1e6);
  return fmt::format("{:.2f} billion", count / 1e9);
}

}  // namespace skewbench
