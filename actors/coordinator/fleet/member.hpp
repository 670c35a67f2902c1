#pragma once

#include <map>
#include <optional>
#include <string>

#include "actors/runtime/machine.hpp"
#include "actors/runtime/timing.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// All that the coordinator knows of one boat. Only `record` outlives the coordinator, and only the
/// Roster changes any of it.
struct Member {
  /// Another program that claims this boat's name.
  struct Challenger {
    std::uint64_t incarnation = 0;
    double since_s = 0;
    bool has_old_journal = false;  ///< Its journal ends before what is stored from it.
  };

  pb::Member record;
  std::uint64_t stored_revision = 0;  ///< A task goes out only once it is on disk.

  // From its latest heartbeat in this epoch.
  std::optional<Peer> peer = {};
  double heartbeat_sent_s = 0;
  double heard_s = 0;
  std::string journal = {};
  std::uint64_t last_index = 0;
  std::uint64_t last_sample_index = 0;

  double usual_leases_end_s = 0;  ///< Leaving aside any allowance for absence.
  double work_leases_end_s = 0;   ///< When every lease that came with work to do is surely over.
  double idle_since_s = 0;        ///< When it was lost, or last was of any use.
  std::optional<double> asked_s = {};  ///< Since when it has waited for a task.
  std::optional<Challenger> challenger = {};
  bool had_work_when_lost = true;  ///< Not known after a restart.
  std::uint64_t samples = 0;
  int stops_left = 0;  ///< Of its task.

  [[nodiscard]] const std::string& name() const { return record.name(); }
  [[nodiscard]] const pb::Report& report() const { return record.report(); }
  [[nodiscard]] bool present() const { return record.presence() == pb::Member::PRESENT; }

  /// When every lease that it was given is surely over, however the clocks drift.
  [[nodiscard]] double leases_end_s() const {
    return usual_leases_end_s + record.absence_s() * (1 + Timing::kDriftMargin);
  }
  /// Its operator wants it home.
  [[nodiscard]] bool is_called_in() const {
    return record.directive() == pb::Member::RECALLED || record.directive() == pb::Member::DROPPED;
  }
  /// Even if it is held for now.
  [[nodiscard]] bool is_recalled() const {
    return record.directive() == pb::Member::RECALLED ||
           record.under_hold() == pb::Member::RECALLED;
  }
  [[nodiscard]] bool has_work() const {
    return record.task().kind_case() != pb::Task::KIND_NOT_SET && !record.task().has_retire();
  }
  /// The boat itself has said that it is not at work on the task that it was last given.
  [[nodiscard]] bool has_released_task() const {
    return report().revision() == record.revision() && report().task_done();
  }
  [[nodiscard]] bool fit_for_work() const {
    return present() && !record.task().has_retire() && !report().exhausted() &&
           report().trouble().empty() && report().phase() != pb::Report::STRANDED &&
           record.directive() != pb::Member::HELD;
  }
  /// Its water goes to others only once it has released its task, or its lease is surely over.
  [[nodiscard]] bool holds_water(double now_s) const {
    return fit_for_work() || (present() && !has_released_task() && now_s < work_leases_end_s);
  }
  /// Its state by what the coordinator has decided, leaving aside the phase that the boat reports.
  [[nodiscard]] pb::BoatState::Kind assigned_state() const {
    if (record.directive() == pb::Member::DROPPED) return pb::BoatState::DROPPED;
    if (record.presence() == pb::Member::LOST) return pb::BoatState::LOST;
    if (!record.task().has_retire() && !report().exhausted())
      return record.directive() == pb::Member::HELD ? pb::BoatState::HELD : pb::BoatState::WORKING;
    return present() ? pb::BoatState::RETURNING : pb::BoatState::HOME;
  }
};

using Members = std::map<std::string, Member>;

}  // namespace flotilla
