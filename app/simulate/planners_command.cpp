#include <fmt/format.h>

#include "app/command.hpp"
#include "planners/registry.hpp"

namespace flotilla {
namespace {

Result<> list_planners(const Arguments& /*arguments*/) {
  for (const auto& [name, planner] : PlannerRegistry::all()) {
    fmt::print("{}\n  {}\n  Model: {}\n", name, planner.summary, planner.model);
    for (const OptionSpec& option : planner.options) {
      const std::string choices =
          option.choices.empty() ? "" : fmt::format(" ({})", fmt::join(option.choices, ", "));
      fmt::print("    {:<32} {}{}\n",
                 fmt::format("planner.{}={}", option.name, option.default_value), option.help,
                 choices);
    }
    fmt::print("\n");
  }
  return {};
}

const CommandRegistry::Add kPlanners({.name = "planners",
                                      .summary = "List the planners with their options",
                                      .examples = "  flotilla planners",
                                      .run = list_planners});

}  // namespace
}  // namespace flotilla
