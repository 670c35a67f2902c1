#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "core/planner.hpp"
#include "core/registry.hpp"

namespace flotilla {

struct PlannerEntry {
  std::string name;
  std::string summary;
  std::string model = "default";  ///< Plans and maps with this, unless the mission names another.
  std::vector<OptionSpec> options = {};
  std::function<Result<std::unique_ptr<Planner>>(const Options&)> make;
};

using PlannerRegistry = Registry<PlannerEntry>;

}  // namespace flotilla
