#include "app/live/simulation/live_simulation.hpp"

#include "app/live/simulation/boat_programs.hpp"
#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "sim/simulated_coordinator.hpp"

namespace flotilla::live {

LiveSimulation::LiveSimulation(const Request& request, std::shared_ptr<const Scenario> scenario,
                               LiveProcess& process)
    : request_(request),
      scenario_(std::move(scenario)),
      process_(process),
      boats_folder_(request.folder / "boats"),
      launcher_(process, scenario_, boats_folder_, true),
      protocol_(std::make_shared<ProtocolChecker>(scenario_->mission)) {}

Result<> LiveSimulation::start(CoordinatorSetup setup, const PlanningSetup& planning,
                               double time_s) {
  const pb::Mission& mission = scenario_->mission;
  const double time_scale = *setup.time_scale;
  setup.on_event = [this, inner = setup.on_event](const pb::Event& event) {
    if (event.kind() == pb::Event::JOINED || event.kind() == pb::Event::REJOINED)
      has_joined_ = true;
    if (inner) inner(event);
  };

  std::vector<pb::BoatSettings> boats = hosted_boats(mission);
  if (!request_.boat_program.empty())
    FLOTILLA_TRY(
        start_programs(std::exchange(boats, {}), launcher_.open_world(time_s, time_scale)));
  // Those that an operator added before a restart.
  for (const std::string& added : FLOTILLA_TRY(BoatLauncher::stored_boats(boats_folder_)))
    boats.push_back(boat_settings(mission, added));

  coordinator_is_simulated_ = request_.simulate || !boats.empty() || !programs_.empty() ||
                              !mission.faults().empty() || time_scale != 1;
  spawn(coordinator_is_simulated_
            ? simulated_coordinator(std::move(setup), planning,
                                    launcher_.open_world(time_s, time_scale),
                                    {.observer = protocol_, .programs = programs_})
            : hosting_simulated_boats(std::move(setup), planning, protocol_),
        process_.router());
  for (std::uint32_t slot = 0; slot < boats.size(); ++slot)
    FLOTILLA_TRY(launcher_.launch(boats[slot], slot));
  launcher_.accept_joins();
  return {};
}

Result<> LiveSimulation::start_programs(std::vector<pb::BoatSettings> boats, World& world) {
  if (boats.empty()) return invalid("--boat-program needs --boats N");
  for (const pb::BoatSettings& boat : boats) programs_.insert(boat.name());
  const auto on_failure = [this](const std::string& cause) { process_.end(failed("{}", cause)); };
  process_.router().spawn(FLOTILLA_TRY(run_programs(
      {request_.boat_program, request_.listen_url, std::filesystem::absolute(boats_folder_),
       std::move(boats), has_joined_, on_failure},
      world)));
  return {};
}

LiveEvidence LiveSimulation::evidence(const pb::Record& record) const {
  std::vector<std::filesystem::path> folders = request_.journal_folders;
  if (std::filesystem::exists(boats_folder_)) folders.push_back(boats_folder_);
  return {*scenario_, record, *protocol_, folders, programs_};
}

}  // namespace flotilla::live
