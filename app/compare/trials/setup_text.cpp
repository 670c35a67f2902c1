#include "app/compare/trials/setup_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/compare/trials/fault_axes.hpp"
#include "app/outputs/text/quantities.hpp"
#include "app/outputs/text/survey_words.hpp"

namespace flotilla::compare {

std::string setup_text(const Scenario& first, const Design& design,
                       const std::vector<Axis>& cycles) {
  const auto is_fixed = [&](std::string_view prefix) {
    const auto varies = [prefix](const Axis& axis) {
      return axis.values.size() > 1 && axis.key.starts_with(prefix);
    };
    return std::ranges::none_of(design.axes, varies) && std::ranges::none_of(cycles, varies);
  };
  const pb::Mission& mission = first.mission;
  const SurveyWords words(first);
  std::vector<std::string> parts;
  if (is_fixed("map.") && is_fixed("truth.file")) {
    const double area_m2 = first.water().area_m2();
    parts.push_back(fmt::format("{} ({})", words.place, AreaUnit(area_m2).text(area_m2)));
  }
  if (is_fixed("fleet.boats")) {
    const auto fleet = std::max<std::size_t>(mission.fleet().boats(), mission.boats_size());
    parts.push_back(counted(fleet, words.vehicle));
  }
  if (is_fixed("fleet.range_m") && is_fixed("map."))
    parts.push_back(
        fmt::format("a range of {} km each", rounded(mission.fleet().range_m() / 1000)));
  if (is_fixed("truth.")) {
    const bool is_recorded = !mission.truth().file().empty() || mission.truth().from_sites();
    parts.push_back(
        counted(mission.parameters_size(), is_recorded ? "recorded field" : "simulated field"));
  }
  if (mission.has_threshold() && is_fixed("threshold"))
    parts.push_back(fmt::format("a threshold of {:g}", mission.threshold()));
  if (!mission.faults().empty() && std::ranges::none_of(design.axes, is_fault_key, &Axis::key))
    parts.push_back(counted(mission.faults_size(), "scheduled fault"));
  if (design.matches_stops) parts.push_back("no more stops than " + design.planners.front());
  for (const auto& [key, values] : design.axes) {
    if (values.size() > 1 || key != "fleet.boats")
      parts.push_back(fmt::format("{} = {}", key, fmt::join(values, ", ")));
  }
  for (const auto& [key, values] : cycles)
    parts.push_back(fmt::format("{} = {} in turn", key, fmt::join(values, ", ")));
  return fmt::format("{}.", fmt::join(parts, "; "));
}

}  // namespace flotilla::compare
