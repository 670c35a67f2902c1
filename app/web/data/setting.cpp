#include "app/web/data/setting.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>

#include "app/outputs/text/quantities.hpp"
#include "app/outputs/text/survey_words.hpp"

namespace flotilla::web {
namespace {

/// Of the water and of all that is mapped or, with no water, sampled.
Box bounds_of_map(const MapReport& report) {
  Box box{{HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL}};
  const auto add = [&box](Point place) {
    box = {{std::min(box.min.x, place.x), std::min(box.min.y, place.y)},
           {std::max(box.max.x, place.x), std::max(box.max.y, place.y)}};
  };
  for (const Polygon& polygon : report.water) std::ranges::for_each(polygon.outer, add);
  for (const MappedParameter& parameter : report.parameters) {
    if (parameter.bands.empty()) continue;
    const Raster& mean = parameter.bands[0];
    for (std::size_t cell = 0; cell < mean.values.size(); ++cell) {
      if (std::isfinite(mean.values[cell])) add(mean.grid.centre(cell));
    }
  }
  if (report.water.empty()) std::ranges::for_each(report.samples, add, &Sample::position);
  if (box.min.x > box.max.x) add({});
  return {box.min - Point{1, 1}, box.max + Point{1, 1}};
}

}  // namespace

Setting setting_of(const Scenario& scenario) {
  const pb::Mission& mission = scenario.mission;
  const WaterMap& water = scenario.water();
  const SurveyWords words(scenario);
  Setting setting{.title = words.place,
                  .bounds = water.bounds(),
                  .water = water.spec().water,
                  .keep_out = water.spec().keep_out,
                  .origin = water.spec().origin,
                  .mission = &mission,
                  .ground = words.ground};
  for (const pb::Parameter& parameter : mission.parameters())
    setting.parameters.push_back({parameter.name(), parameter.unit()});

  const double area_m2 = water.area_m2();
  setting.facts = {
      {"Planner", mission.planner().name()},
      {"Seed", std::to_string(mission.seed())},
      {"Mission", scenario.id},
      {"Area of " + words.ground, AreaUnit(area_m2).text(area_m2)},
      {"Range of a " + words.vehicle, fmt::format("{:.0f} m", mission.fleet().range_m())},
      {words.margin, fmt::format("{:g} m", water.spec().shore_margin_m)}};
  if (scenario.started_utc_s > 0) {
    const auto started = static_cast<std::time_t>(scenario.started_utc_s);
    setting.facts.push_back({"Started", fmt::format("{:%F %R} UTC", fmt::gmtime(started))});
  }
  return setting;
}

Setting setting_of(const MapReport& report) {
  // A table does not say whether it was measured on water or on land.
  return {.title = report.title,
          .bounds = bounds_of_map(report),
          .water = report.water,
          .origin = report.origin,
          .parameters = report.parameters,
          .facts = report.facts,
          .ground = "area"};
}

}  // namespace flotilla::web
