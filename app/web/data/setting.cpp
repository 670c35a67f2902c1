#include "app/web/data/setting.hpp"

#include <fmt/chrono.h>

namespace flotilla::web {
namespace {

std::string title_of(const pb::Mission& mission) {
  const std::filesystem::path file =
      mission.map().file().empty() ? mission.truth().file() : mission.map().file();
  return file.empty() ? "Built-in lake" : file.stem().string();
}

}  // namespace

Setting setting_of(const Scenario& scenario) {
  const pb::Mission& mission = scenario.mission;
  const WaterMap& water = scenario.water();
  Setting setting{.title = title_of(mission),
                  .bounds = water.bounds(),
                  .water = water.spec().water,
                  .keep_out = water.spec().keep_out,
                  .origin = water.spec().origin,
                  .mission = &mission};
  for (const pb::Parameter& parameter : mission.parameters())
    setting.parameters.push_back({parameter.name(), parameter.unit()});

  const double area_m2 = water.area_m2();
  setting.facts = {{"Planner", mission.planner().name()},
                   {"Seed", std::to_string(mission.seed())},
                   {"Mission", scenario.id},
                   {"Water", area_m2 < 1e6 ? fmt::format("{:.3g} ha", area_m2 / 1e4)
                                           : fmt::format("{:.2f} km²", area_m2 / 1e6)},
                   {"Range of a boat", fmt::format("{:.0f} m", mission.fleet().range_m())},
                   {"Shore margin", fmt::format("{:g} m", water.spec().shore_margin_m)}};
  if (scenario.started_utc_s > 0) {
    const auto started = static_cast<std::time_t>(scenario.started_utc_s);
    setting.facts.push_back({"Started", fmt::format("{:%F %R} UTC", fmt::gmtime(started))});
  }
  return setting;
}

}  // namespace flotilla::web
