#pragma once

#include <optional>
#include <set>
#include <vector>

#include "actors/coordinator/fleet/roster.hpp"
#include "actors/coordinator/planning/retasker.hpp"
#include "actors/coordinator/workers.hpp"

namespace flotilla {

/// Gathers the boats that need a task, asks the plan worker, and hands out its answers.
/// Boats that ask while a plan is in flight share the next one.
class Dispatcher {
 public:
  /// Nothing else would ever wake a boat from an open-ended hold, so it asks again after this.
  static constexpr double kOpenHoldS = 60;

  Dispatcher(const Scenario& scenario, MissionRecord& record, Roster& roster,
             const Retasker& retasker)
      : scenario_(scenario), record_(record), roster_(roster), retasker_(retasker) {}

  void add_sample(const pb::StoredEntry& stored);
  /// Call whenever the member's report has changed.
  void enqueue_if_asking(const Member& member, double now_s);
  /// Starts a plan if one is needed and none is in flight.
  void start_plan(double now_s, Effects& effects);
  void apply_plan(CheckedPlan checked, double now_s);

  [[nodiscard]] std::uint64_t samples() const { return samples_; }
  [[nodiscard]] int stops() const { return stops_; }
  [[nodiscard]] std::size_t waiting() const { return asking_.size() + asking_again_.size(); }

 private:
  /// A boat as the plan in flight saw it.
  struct PlannedBoat {
    const Member* member = nullptr;
    std::uint64_t revision = 0;
    bool asking = false;
    bool was_fit = false;

    /// Whether a task that was planned for it still applies.
    [[nodiscard]] bool is_current() const {
      return member->record.revision() == revision && member->fit_for_work();
    }
  };

  [[nodiscard]] bool needs_task(const Member& member) const;
  [[nodiscard]] BoatView view_of(const Member& member, bool asking) const;
  void assign(const Member& member, Task task, double now_s);

  const Scenario& scenario_;
  MissionRecord& record_;
  Roster& roster_;
  const Retasker& retasker_;
  std::vector<Sample> new_samples_;
  std::uint64_t samples_ = 0;
  int stops_ = 0;
  std::set<std::string> asking_;
  /// The askers of a discarded plan. They go first and alone, so that churn cannot starve them.
  std::set<std::string> asking_again_;
  std::optional<std::vector<PlannedBoat>> in_flight_;
  std::shared_ptr<const Retasking> planned_under_;  ///< That of the plan in flight.
};

}  // namespace flotilla
