#include "actors/coordinator/dispatcher.hpp"

#include "messages/convert.hpp"
#include "messages/samples.hpp"
#include "messages/stations.hpp"

namespace flotilla {

void Dispatcher::add_sample(const pb::StoredEntry& stored) {
  new_samples_.push_back(to_sample(stored, scenario_));
  ++samples_;
  const auto found = ledger_.members.find(stored.boat());
  if (found == ledger_.members.end() || stored.journal() == kEarlierJournal) return;
  Member& member = found->second;
  ++member.samples;
  if (!is_stop(stored, scenario_.mission)) return;
  ++stops_;
  if (stored.entry().sample().revision() == member.record.revision()) --member.stops_left;
}

bool Dispatcher::needs_task(const Member& member) const {
  // The plan should rest on the boat's own latest sample.
  return member.peer && member.fit_for_work() && (!member.has_work() || member.let_go()) &&
         ledger_.progress(member.name(), member.journal).received >= member.last_sample_index;
}

void Dispatcher::consider(Member& member, double now_s) {
  if (!needs_task(member)) return;
  if (!member.asked_s) member.asked_s = now_s;
  asking_.insert(member.name());
}

BoatView Dispatcher::view_of(const Member& member) const {
  const pb::Report& report = member.report();
  return {.name = member.name(),
          .position = from_message(report.position()),
          .home = from_message(report.home()),
          .range_left_m = report.range_left_m(),
          .speed_mps = report.speed_mps(),
          .dwell_s = scenario_.mission.fleet().dwell_s(),
          .sensors = report.sensors(),
          .asking = asking_.contains(member.name()),
          .task = from_message(member.record.task())};
}

void Dispatcher::plan(double now_s, Effects& effects) {
  if (in_flight_ || asking_.empty() || ledger_.state().stage() != pb::RUNNING) return;
  std::erase_if(asking_,
                [&](const std::string& name) { return !needs_task(ledger_.members.at(name)); });
  if (asking_.empty()) return;

  PlanJob job{.number = ledger_.state().plans(),
              .new_samples = std::exchange(new_samples_, {}),
              .memory = ledger_.planner_memory(),
              .time_s = ledger_.clock.at(now_s)};
  int stops_under_way = 0;
  in_flight_.emplace();
  for (auto& [name, member] : ledger_.members) {
    if (!member.holds_water(now_s)) continue;
    const WaterMap& water = scenario_.water();
    BoatView view = view_of(member);
    if (!member.fit_for_work() && !(water.is_water(view.position) && water.is_water(view.home)))
      continue;
    if (!view.asking && member.stops_left > 0 && !is_station(scenario_.mission, name))
      stops_under_way += member.stops_left;
    job.boats.push_back(std::move(view));
    in_flight_->push_back({&member, member.record.revision()});
  }
  if (scenario_.mission.has_max_samples()) {
    job.stops_left =
        std::max(static_cast<int>(scenario_.mission.max_samples()) - stops_ - stops_under_way, 0);
  }
  asking_.clear();
  send_payload(kPlanWorker, StartPlan{ledger_.epoch, std::move(job)}, effects);
}

void Dispatcher::planned(CheckedPlan checked, double now_s) {
  const std::vector<Planned> boats = *std::exchange(in_flight_, std::nullopt);
  for (const std::string& warning : checked.warnings)
    ledger_.log(now_s, pb::Event::PLANNER, "", warning);
  ledger_.change_state().set_plans(ledger_.state().plans() + 1);
  ledger_.remember(std::move(checked.plan.memory));
  for (Assignment& assignment : checked.plan.assignments) {
    Member& member = *boats.at(assignment.boat).member;
    if (member.record.revision() != boats[assignment.boat].revision || !member.fit_for_work())
      continue;
    // Nothing else would ever wake a boat from an open-ended hold.
    constexpr double kAskAgainAfterS = 60;
    if (auto* hold = std::get_if<Hold>(&assignment.task);
        hold != nullptr && hold->duration_s <= 0) {
      hold->duration_s = kAskAgainAfterS;
    }
    if (std::holds_alternative<Retire>(assignment.task)) {
      ledger_.log(now_s, pb::Event::RETIRED, member.name(),
                  "the planner has no further stop for it");
    } else if (!member.asked_s) {
      ledger_.log(now_s, pb::Event::REASSIGNED, member.name(),
                  "the planner changed its task mid-way");
    }
    ledger_.assign(member, to_message(assignment.task));
  }
}

}  // namespace flotilla
