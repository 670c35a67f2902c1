#include "drivers/outside_planner/offered_planner.hpp"
#include "drivers/outside_planner/outside_planner.hpp"
#include "planners/registry.hpp"

namespace flotilla {
namespace {

Result<std::unique_ptr<Planner>> make(const Options& options) {
  if (!options.has("command")) {
    if (options.has("function")) return OfferedPlanner::make(options.text("function"));
    return invalid("the planner 'outside' needs planner.command, such as 'python3 mine.py'");
  }
  return make_outside_planner({options.text("command"), options.number("timeout_s")});
}

const PlannerRegistry::Add kAdded({
    .name = "outside",
    .summary = "A process in any language plans, over Protobuf and ZeroMQ",
    .options = {{"command", OptionSpec::Type::kText, "", "Starts the planner, in /bin/sh"},
                {"function", OptionSpec::Type::kText, "",
                 "Set by Python, for a function that it was given"},
                {"timeout_s", OptionSpec::Type::kNumber, "60",
                 "For each decision, on the wall clock", 0.1, 86'400}},
    .make = make,
});

}  // namespace
}  // namespace flotilla
