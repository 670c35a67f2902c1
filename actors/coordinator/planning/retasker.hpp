#pragma once

#include <memory>
#include <string>

#include "actors/coordinator/fleet/roster.hpp"
#include "planners/planning_session.hpp"

namespace flotilla {

/// Changes of plan in mid-mission, from an operator or from the mission's schedule. What they
/// leave behind is kept in the record, and so outlives a restart.
class Retasker {
 public:
  Retasker(const Scenario& scenario, MissionRecord& record, Roster& roster);

  /// Returns what the operator should know of it, if anything.
  Result<std::string> apply(const pb::Change& change, double now_s, const std::string& by);
  /// Those that the mission schedules up to now. One that cannot apply is logged.
  void apply_scheduled(double now_s);
  /// Adds those of a boat's keep-out zones that the store has lost. A boat can lift none.
  void adopt(const Member& member, const pb::Zones& keep_out, double now_s);

  /// Null while the mission is as it began.
  [[nodiscard]] const std::shared_ptr<const Retasking>& current() const { return current_; }
  [[nodiscard]] const pb::Choice& planner() const {
    return record_.state().has_planner() ? record_.state().planner() : scenario_.mission.planner();
  }

 private:
  Result<std::string> send(const Member& member, const pb::Place& place, double now_s,
                           const std::string& by);
  Result<std::string> hold(const Member& member, double now_s, const std::string& by);
  Result<std::string> mark(const pb::Change& change, double now_s, const std::string& by);
  Result<std::string> lift(const std::string& name, double now_s, const std::string& by);
  Result<std::string> change_planner(const pb::Choice& planner, double now_s,
                                     const std::string& by);
  Result<> set_zones(pb::Zones zones, double now_s, bool is_new = true);
  /// Fails if the area would keep a boat from its home.
  [[nodiscard]] Result<> check_ways_home(const SurveyArea& area) const;
  [[nodiscard]] const SurveyArea& area() const {
    return current_ ? *current_->area : scenario_.area();
  }
  void publish(std::shared_ptr<const SurveyArea> area);

  const Scenario& scenario_;
  MissionRecord& record_;
  Roster& roster_;
  double started_s_;
  bool is_resumed_;
  std::shared_ptr<const Retasking> current_;
};

/// To the member's errand, and one measurement there.
pb::Task errand_task(const Member& member);

/// Whether a running mission could change to that planner.
Result<> check_new_planner(const pb::Choice& planner, Scenario scenario);

}  // namespace flotilla
