#include "actors/coordinator/workers.hpp"

#include "actors/coordinator/mission_model.hpp"
#include "messages/convert.hpp"
#include "messages/stations.hpp"
#include "messages/wire.hpp"

namespace flotilla {
namespace {

/// The coordinator waits for each job's answer, so even a throw must give one.
template <class Job>
auto answering(const Job& job) -> decltype(job()) {
  try {
    return job();
  } catch (const std::exception& error) {
    return failed("{}", error.what());
  }
}

}  // namespace

void send_payload(const std::string& to, std::any payload, Effects& effects) {
  effects.messages.push_back({envelope(kCoordinator, to), {}, std::move(payload)});
}

PlanningSetup planning_setup(const Scenario& scenario) {
  const pb::Mission& mission = scenario.mission;
  PlanningSetup setup{.water = scenario.site.water,
                      .goal = {.must_return = mission.fleet().must_return(),
                               .stop_spacing_m = mission.stop_spacing_m()},
                      .parameters = static_cast<std::size_t>(mission.parameters_size()),
                      .planner = from_message(mission.planner()),
                      // An unknown planner has no model, and `open` will say so.
                      .model = model_choice(mission).value_or(Choice{}),
                      .seed = mission.seed(),
                      .land = scenario.site.land,
                      .sites = site_roles(scenario).candidates,
                      .station_every_s = mission.fleet().station_every_s(),
                      .calibration = calibration_rule(mission)};
  for (const pb::BoatSettings& boat : mission.boats()) {
    if (is_station(boat)) setup.stations.push_back(boat.name());
  }
  setup.goal.focus = focus_of(mission);
  if (mission.has_threshold()) setup.goal.threshold = mission.threshold();
  if (mission.has_duration_s()) setup.goal.duration_s = mission.duration_s();
  if (mission.has_target_sd()) setup.target_sd = mission.target_sd();
  return setup;
}

void PlanWorker::receive(Message& message, double /*now_s*/, Effects& effects) {
  if (auto* payload = std::any_cast<StartPlan>(&message.payload)) {
    send_payload(kCoordinator, PlanDone{payload->epoch, answering([&] { return plan(*payload); })},
                 effects);
  }
}

Result<CheckedPlan> PlanWorker::plan(StartPlan& payload) {
  if (payload.epoch != epoch_) {  // An epoch's first job brings every sample again.
    session_ = FLOTILLA_TRY(PlanningSession::open(setup_));
    epoch_ = payload.epoch;
  }
  return session_->plan(std::move(payload.job));
}

void StoreWorker::receive(Message& message, double /*now_s*/, Effects& effects) {
  if (const auto* payload = std::any_cast<StartCommit>(&message.payload)) {
    const pb::Record& changes = *payload->changes;
    send_payload(kCoordinator,
                 CommitDone{changes.epoch(), answering([&] { return store_->commit(changes); })},
                 effects);
  }
}

}  // namespace flotilla
