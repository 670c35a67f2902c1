#include "messages/mission/fleet_boats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace flotilla {

pb::BoatSettings boat_settings(const pb::Mission& mission, const std::string& name) {
  const auto found = std::ranges::find(mission.boats(), name, &pb::BoatSettings::name);
  pb::BoatSettings settings = found == mission.boats().end() ? pb::BoatSettings{} : *found;
  settings.set_name(name);
  return settings;
}

pb::BoatSettings with_fleet_defaults(pb::BoatSettings boat, const pb::FleetSettings& fleet) {
  if (!boat.has_range_m()) boat.set_range_m(fleet.range_m());
  if (!boat.has_speed_mps()) boat.set_speed_mps(fleet.speed_mps());
  return boat;
}

std::vector<pb::BoatSettings> hosted_boats(const pb::Mission& mission) {
  std::vector<pb::BoatSettings> boats(mission.boats().begin(), mission.boats().end());
  boats.resize(std::min<std::size_t>(boats.size(), mission.fleet().boats()));
  std::set<std::string> names;
  for (const auto& boat : boats) names.insert(boat.name());
  const auto add = [&](const std::string& name) {
    if (names.insert(name).second) boats.push_back(boat_settings(mission, name));
  };
  for (int number = 1; boats.size() < mission.fleet().boats(); ++number)
    add(fmt::format("boat-{}", number));
  for (const pb::Fault& fault : mission.faults()) {
    if (fault.kind() != pb::Fault::JOIN) continue;
    add(fault.target());
    if (fault.has_launch()) {
      *std::ranges::find(boats, fault.target(), &pb::BoatSettings::name)->mutable_launch() =
          fault.launch();
    }
  }
  return boats;
}

std::vector<std::string> known_boats(const pb::Mission& mission) {
  std::set<std::string> names;
  for (const pb::BoatSettings& boat : mission.boats()) names.insert(boat.name());
  for (const pb::BoatSettings& boat : hosted_boats(mission)) names.insert(boat.name());
  return {names.begin(), names.end()};
}

}  // namespace flotilla
