#include <skewbench/harness/findings/cases.h>
#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/study/axes.h>

namespace skewbench::findings {
namespace {

using AxisTexts = std::vector<std::string>;

std::size_t place_of(std::string_view option) {
  return std::ranges::find(study_axes(), option, &Axis::option) - study_axes().begin();
}

/// Numbers the distinct values of the axes other than those that are left out.
struct Numbering {
  std::vector<std::string_view> left_out;
  std::map<AxisTexts, std::size_t> numbers;

  std::size_t of(AxisTexts axes) {
    for (const std::string_view option : left_out) axes[place_of(option)].clear();
    return numbers.try_emplace(std::move(axes), numbers.size()).first->second;
  }
};

std::vector<Case> pooled_over_seeds(const RunTables& run) {
  std::vector<Case> cases;
  std::map<std::pair<std::string_view, std::string_view>, std::string> texts;
  for (const SheetRow& row : run["summary"].rows()) {
    AxisTexts axes;
    for (const Axis& axis : study_axes()) {
      const auto [text, is_new] = texts.try_emplace({axis.column, row.cell(axis.column)});
      if (is_new || axis.column == "partitions")
        text->second = axis_in(row, axis.column, run.catalogs());
      axes.push_back(text->second);
    }
    // Layouts, and within them seeds, are the innermost axes of a sweep.
    const auto repeat_of = [](const SheetRow& one) {
      return std::pair(one["layout"], try_count(one.cell("seed")));
    };
    if (cases.empty() || cases.back().axes != axes ||
        repeat_of(row) <= repeat_of(cases.back().runs.back())) {
      cases.push_back({std::move(axes)});
    }
    cases.back().runs.push_back(row);
  }
  return cases;
}

/// A mitigation that brings its own copies is a rival of the cases that have the cluster's.
void hide_copies_of_mitigations(std::vector<Case>& cases, const Catalogs& catalogs) {
  const auto brings_copies = [&](const Case& one) {
    if (one.runs[0]["copies"] < 2) return false;
    const auto stack = mitigations_in(one.runs[0], catalogs);
    return stack && stack->traits().copies > 0;
  };
  const auto plain = std::ranges::find_if_not(cases, brings_copies);
  for (Case& one : cases) {
    if (!brings_copies(one)) continue;
    for (const std::size_t axis : {place_of("copies"), place_of("reads")})
      one.axes[axis] = plain == cases.end() ? "" : plain->axes[axis];
  }
}

}  // namespace

double limiting_load(const SheetRow& summary) {
  return std::max(summary["peak_load"], summary.is("by", "requests") ? summary["tier_load"] : 0);
}

double Case::median(const std::function<double(const SheetRow&)>& value) const {
  std::vector<double> values(runs.size());
  std::ranges::transform(runs, values.begin(), value);
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double Case::median(std::string_view column) const {
  return median([&](const SheetRow& row) { return row[column]; });
}

Cases::Cases(const RunTables& run) : cases_(pooled_over_seeds(run)) {
  hide_copies_of_mitigations(cases_, run.catalogs());
  Numbering groups{{"mitigation"}};
  Numbering contests{{"mitigation", "strategy", "hash"}};
  for (Case& one : cases_) {
    std::ranges::stable_sort(one.runs, {}, [](const SheetRow& row) { return row["peak_load"]; });
    one.group = groups.of(one.axes);
    one.contest = contests.of(one.axes);
    one.peak_load = one.median("peak_load");
    one.limiting_load = one.median(findings::limiting_load);
  }
  std::ranges::stable_sort(cases_, {}, [](const Case& one) {
    return std::tuple(one.group, one.is_free(), one.limiting_load);
  });
  for (std::size_t axis = 0; axis < study_axes().size(); ++axis) {
    const auto differs = [&](const Case& one) { return one.axes[axis] != cases_[0].axes[axis]; };
    if (std::ranges::any_of(cases_, differs)) varied_.push_back(axis);
  }
  std::map<std::string, std::string> hashes;
  hash_follows_strategy_ = std::ranges::all_of(cases_, [&](const Case& one) {
    const std::string& hash = one.axes[place_of("hash")];
    return hashes.try_emplace(one.axes[place_of("strategy")], hash).first->second == hash;
  });
}

const Case& Cases::subject() const {
  return *std::ranges::max_element(cases_, {}, [](const Case& one) {
    return std::tuple(!one.is_mitigated(), !one.is_free(), one.peak_load);
  });
}

std::vector<const Case*> Cases::rivals() const {
  const std::size_t contest = subject().contest;
  std::vector<const Case*> rivals;
  for (const Case& one : cases_) {
    if (one.contest == contest && !one.is_free()) rivals.push_back(&one);
  }
  std::ranges::stable_sort(rivals, {}, &Case::limiting_load);
  return rivals;
}

std::vector<std::string> Cases::constants() const {
  std::vector<std::string> constants;
  for (std::size_t axis = 0; axis < study_axes().size(); ++axis) {
    const std::string& text = cases_[0].axes[axis];
    const std::string_view option = study_axes()[axis].option;
    if (std::ranges::count(varied_, axis) == 0 && !text.empty() && text != "none" && text != "0%" &&
        (option != "copies" || text != "1")) {
      constants.push_back(fmt::format("{} {}", option, text));
    }
  }
  return constants;
}

std::string Cases::label(const Case& one) const {
  std::vector<std::string> parts;
  for (const std::size_t axis : varied_) {
    const std::string& text = one.axes[axis];
    const std::string_view option = study_axes()[axis].option;
    if (text.empty() || (option == "hash" && hash_follows_strategy_)) continue;
    if (option == "mitigation" && text == "none") {
      parts.emplace_back("no mitigation");
    } else {
      const bool names_itself =
          option == "workload" || option == "strategy" || option == "mitigation";
      parts.push_back(names_itself ? text : fmt::format("{} {}", option, text));
    }
  }
  return joined(parts, ", ");
}

}  // namespace skewbench::findings
