#include "actors/coordinator/planning/dispatcher.hpp"

#include <utility>

#include "core/check.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/mission_settings.hpp"
#include "messages/record/samples.hpp"

namespace flotilla {

void Dispatcher::add_sample(const pb::StoredEntry& stored) {
  new_samples_.push_back(to_sample(stored, scenario_));
  ++samples_;
  const Member* member = roster_.find(stored.boat());
  if (member == nullptr || stored.journal() == kEarlierJournal) return;
  const bool at_stop = is_stop(stored, scenario_.mission);
  if (at_stop) ++stops_;
  roster_.count_sample(*member, stored.entry().sample(), at_stop);
}

bool Dispatcher::needs_task(const Member& member) const {
  // The plan should rest on the boat's own latest sample.
  return member.peer && member.fit_for_work() &&
         (!member.has_work() || member.has_released_task()) &&
         record_.progress(member.name(), member.journal).received >= member.last_sample_index;
}

void Dispatcher::enqueue_if_asking(const Member& member, double now_s) {
  if (!needs_task(member)) return;
  if (member.record.has_errand()) {
    if (!member.has_work()) return roster_.assign(member, errand_task(member));
    roster_.set_errand(member, {});
  }
  roster_.note_asking(member, now_s);
  asking_.insert(member.name());
}

BoatView Dispatcher::view_of(const Member& member, bool asking) const {
  const pb::Report& report = member.report();
  return {.name = member.name(),
          .position = from_message(report.position()),
          .home = from_message(report.home()),
          .range_left_m = report.range_left_m(),
          .speed_mps = report.speed_mps(),
          .dwell_s = scenario_.mission.fleet().dwell_s(),
          .sensors = report.sensors(),
          .asking = asking,
          .task = from_message(member.record.task())};
}

void Dispatcher::start_plan(double now_s, Effects& effects) {
  if (in_flight_ || waiting() == 0 || record_.state().stage() != pb::RUNNING) return;
  const auto has_no_need = [&](const std::string& name) {
    return !needs_task(roster_.members().at(name));
  };
  std::erase_if(asking_again_, has_no_need);
  std::erase_if(asking_, has_no_need);
  const std::set<std::string> asking =
      std::exchange(asking_again_.empty() ? asking_ : asking_again_, {});
  if (asking.empty()) return;

  PlanJob job{.number = record_.state().plans(),
              .new_samples = std::exchange(new_samples_, {}),
              .memory = record_.planner_memory(),
              .time_s = record_.clock().at(now_s)};
  job.retasking = planned_under_ = retasker_.current();
  int stops_under_way = 0;
  in_flight_.emplace();
  for (const auto& [name, member] : roster_.members()) {
    if (!member.holds_water(now_s)) continue;
    const WaterMap& water = scenario_.water();
    BoatView view = view_of(member, asking.contains(name));
    if (!member.fit_for_work() && !(water.is_water(view.position) && water.is_water(view.home)))
      continue;
    if (!view.asking && member.stops_left > 0 && !is_station(scenario_.mission, name))
      stops_under_way += member.stops_left;
    in_flight_->push_back({&member, member.record.revision(), view.asking, member.fit_for_work()});
    job.boats.push_back(std::move(view));
  }
  if (scenario_.mission.has_max_samples()) {
    job.stops_left =
        std::max(static_cast<int>(scenario_.mission.max_samples()) - stops_ - stops_under_way, 0);
  }
  send_payload(kPlanWorker, StartPlan{record_.epoch(), std::move(job)}, effects);
}

void Dispatcher::apply_plan(CheckedPlan checked, double now_s) {
  FLOTILLA_CHECK(in_flight_.has_value());
  const std::vector<PlannedBoat> boats = *std::exchange(in_flight_, std::nullopt);
  for (const std::string& warning : checked.warnings)
    record_.log(pb::Event::PLANNER, now_s, warning);
  for (const ScreeningFinding& finding : checked.findings) {
    pb::Event event;
    event.set_time_s(record_.clock().at(now_s));
    event.set_kind(pb::Event::SCREENING);
    event.set_boat(finding.boat);
    event.set_reason(scenario_.mission.parameters(static_cast<int>(finding.parameter)).name() +
                     " " + finding.text);
    record_.log(std::move(event));
  }
  record_.change_state().set_plans(record_.state().plans() + 1);
  // A planner's memory assumes that all of its plan was carried out.
  const auto is_void = [&](const Assignment& assignment) {
    const PlannedBoat& boat = boats.at(assignment.boat);
    return boat.was_fit && !boat.is_current();
  };
  if (planned_under_ != retasker_.current() ||
      (checked.plan.memory != record_.planner_memory() &&
       std::ranges::any_of(checked.plan.assignments, is_void))) {
    for (const PlannedBoat& boat : boats) {
      if (boat.asking && boat.is_current()) asking_again_.insert(boat.member->name());
    }
    return;
  }
  record_.set_planner_memory(std::move(checked.plan.memory));
  if (checked.plan.regions) record_.set_partition(*checked.plan.regions, now_s);
  for (Assignment& assignment : checked.plan.assignments) {
    const PlannedBoat& boat = boats.at(assignment.boat);
    if (boat.is_current() && !boat.member->record.has_errand())
      assign(*boat.member, std::move(assignment.task), now_s);
  }
}

void Dispatcher::assign(const Member& member, Task task, double now_s) {
  if (auto* hold = std::get_if<Hold>(&task); hold != nullptr && hold->duration_s <= 0)
    hold->duration_s = kOpenHoldS;
  roster_.assign(member, to_message(task));
  if (std::holds_alternative<Retire>(task)) {
    roster_.log(member, pb::Event::RETIRED, now_s, "the planner has no further stop for it");
  } else if (!member.asked_s) {
    roster_.log(member, pb::Event::REASSIGNED, now_s, "the planner changed its task mid-way");
  }
}

}  // namespace flotilla
