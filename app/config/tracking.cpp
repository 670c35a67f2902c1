#include "app/config/tracking.hpp"

#include "drivers/storage/files.hpp"
#include "messages/networks_file.hpp"
#include "messages/reckoning.hpp"

namespace flotilla {
namespace {

Result<std::string> read_networks(const std::filesystem::path& file) {
  std::error_code unreadable;  // Reading it will say why.
  if (std::filesystem::file_size(file, unreadable) > kMaxNetworksBytes && !unreadable)
    return invalid("{}: it is too large to be a file of networks", file.string());
  std::string bytes = FLOTILLA_TRY(read_file(file));
  FLOTILLA_TRY(in_context(file, parse_networks(bytes)));
  return bytes;
}

}  // namespace

Result<> prepare_tracking(Scenario& scenario) {
  const pb::Mission& mission = scenario.mission;
  FLOTILLA_TRY(check_reckoning(mission, mission.fleet().range_m()));
  for (const pb::BoatSettings& boat : mission.boats())
    FLOTILLA_TRY(
        in_context("boat '" + boat.name() + "'", check_reckoning(mission, boat.range_m())));
  if (mission.has_networks()) {
    scenario.networks = std::make_shared<std::string>(
        FLOTILLA_TRY(in_context("networks", read_networks(mission.networks()))));
  }
  if (mission.planner().name() != "level-track") return {};
  if (!mission.has_threshold())
    return invalid("level-track follows the contour at the threshold; give --threshold");
  const auto& options = mission.planner().options();
  if (!scenario.networks && options.contains("filter") && options.at("filter") == "lstm")
    return invalid("planner.filter is 'lstm'; set `networks` to a file from `flotilla train`");
  return {};
}

}  // namespace flotilla
