#pragma once

#include <skewbench/harness/study/study.h>

#include <string>

namespace skewbench {

/// One way to write a resize step, as `name=value`.
struct StepInfo {
  std::string_view name;
  std::string_view summary;
  std::vector<Param> params;
  std::string_view value;  ///< What help calls it.
  /// Null where the value is a cluster file, which brings more than an action.
  decltype(Step::action) (*read)(const std::string& value, const Catalogs& catalogs) = nullptr;
};

const Catalog<StepInfo>& step_catalog();

/// `24, +4, -1, add=NAME, ...`
std::string step_forms();

}  // namespace skewbench
