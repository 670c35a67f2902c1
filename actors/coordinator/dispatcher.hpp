#pragma once

#include <optional>
#include <set>
#include <vector>

#include "actors/coordinator/ledger.hpp"
#include "actors/coordinator/workers.hpp"

namespace flotilla {

/// Gathers the boats that need a task, asks the plan worker, and hands out its answers.
/// Boats that ask while a plan is in flight share the next one.
class Dispatcher {
 public:
  Dispatcher(const Scenario& scenario, Ledger& ledger) : scenario_(scenario), ledger_(ledger) {}

  void add_sample(const pb::StoredEntry& stored);
  /// Call whenever the member's report has changed.
  void consider(Member& member, double now_s);
  /// Starts a plan if one is needed and none is in flight.
  void plan(double now_s, Effects& effects);
  void planned(CheckedPlan checked, double now_s);

  [[nodiscard]] std::uint64_t samples() const { return samples_; }
  [[nodiscard]] std::size_t waiting() const { return asking_.size(); }

 private:
  /// A boat in the plan in flight. Its answer is void if its revision has moved on.
  struct Planned {
    Member* member = nullptr;
    std::uint64_t revision = 0;
  };

  [[nodiscard]] bool needs_task(const Member& member) const;
  [[nodiscard]] BoatView view_of(const Member& member) const;

  const Scenario& scenario_;
  Ledger& ledger_;
  std::vector<Sample> new_samples_;
  std::uint64_t samples_ = 0;
  int stops_ = 0;
  std::set<std::string> asking_;
  std::optional<std::vector<Planned>> in_flight_;
};

}  // namespace flotilla
