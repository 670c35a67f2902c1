#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "actors/coordinator/record/region_log.hpp"
#include "actors/runtime/machine.hpp"
#include "actors/runtime/timing.hpp"
#include "core/clock.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// The mission's durable record, as a write-behind cache: changes take effect here at once, and go
/// to the store in batches, one commit at a time.
class MissionRecord {
 public:
  /// Past this many entries awaiting the disk, more are not taken; boats keep and resend them.
  static constexpr int kMaxPendingEntries = 100'000;
  /// Past this many events awaiting the disk, `is_backlogged` tells callers to cause no more.
  static constexpr int kMaxPendingEvents = 100'000;
  static constexpr std::size_t kMaxJournals = 200'000;
  static constexpr double kCommitRetryS = 1;

  /// How far a boat's journal has come, with no gaps.
  struct Progress {
    std::uint64_t received = 0;
    std::uint64_t stored = 0;
  };

  MissionRecord(const pb::Record& stored, const Clock& wall, MissionClock clock,
                std::function<void(const pb::Event&)> on_event = {});

  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
  [[nodiscard]] const MissionClock& clock() const { return clock_; }
  void set_time_scale(double time_scale, double now_s);
  void advance_clock(double by_s) { clock_.anchor_mission_s += by_s; }

  [[nodiscard]] const pb::MissionState& state() const { return state_; }
  pb::MissionState& change_state();
  void set_stage(pb::Stage stage, double now_s, const std::string& reason);
  /// The fleet is on its way home for good, or is there.
  [[nodiscard]] bool is_ending() const {
    return state_.stage() == pb::FINISHING || state_.stage() == pb::FINISHED;
  }
  [[nodiscard]] const std::string& planner_memory() const { return planner_memory_; }
  void set_planner_memory(std::string planner_memory);
  void set_partition(std::span<const BoatRegion> partition, double now_s) {
    regions_.update(partition, clock_.at(now_s), pending_);
  }

  void log(pb::Event event);
  /// An event of the mission as a whole.
  void log(pb::Event::Kind kind, double now_s, const std::string& reason);

  /// Null unless the entry is the next of its journal and there is room for it.
  const pb::StoredEntry* append_if_next(const std::string& boat, const std::string& journal,
                                        const pb::Entry& entry);
  [[nodiscard]] Progress progress(const std::string& boat, const std::string& journal) const;

  /// As the store gives it. Until a commit renews it, it runs from `since_s`.
  void set_tenure(double tenure_s, double since_s);
  /// Whether a standby surely has not taken over, so that leases may be given.
  [[nodiscard]] bool leads(double now_s) const { return now_s < renewed_s_ + tenure_s_; }
  /// A commit is due soon after the last, even with nothing to store, to renew the tenure.
  [[nodiscard]] double renewal_due_s() const { return renewed_s_ + tenure_s_ / 4; }

  /// Whether `begin_commit` may be called.
  [[nodiscard]] bool is_idle() const { return !in_flight_; }
  [[nodiscard]] bool has_changes() const;
  /// The commit that changes made up to now will go in. They count from 1 in each epoch.
  [[nodiscard]] std::uint64_t next_commit() const { return commits_stored_ + (in_flight_ ? 2 : 1); }
  [[nodiscard]] bool is_stored(std::uint64_t commit) const { return commit <= commits_stored_; }
  /// Sends the changes, and those boats' records, to the store worker.
  void begin_commit(std::vector<pb::Member> members, double now_s, Effects& effects);
  /// Sends a commit that failed again, once it is time to.
  void retry_commit(double now_s, Effects& effects);
  /// Takes the store worker's answer. Returns what is now on disk, or null after a failure.
  std::shared_ptr<const pb::Record> end_commit(const Result<>& outcome, double now_s);

  [[nodiscard]] int pending_entries() const;
  [[nodiscard]] bool is_backlogged() const { return pending_.events_size() >= kMaxPendingEvents; }
  /// Empty while the store works.
  [[nodiscard]] const std::string& storage_failure() const { return storage_failure_; }

 private:
  std::uint64_t epoch_;
  MissionClock clock_;
  const Clock& wall_;
  std::function<void(const pb::Event&)> on_event_;
  pb::MissionState state_;
  std::string planner_memory_;
  RegionLog regions_;
  std::map<std::pair<std::string, std::string>, Progress> journals_;
  pb::Record pending_;
  std::shared_ptr<const pb::Record> in_flight_;
  std::uint64_t commits_stored_ = 0;
  double retry_s_ = kNever;
  double tenure_s_ = kNever;
  double renewed_s_ = 0;
  double commit_begun_s_ = 0;
  std::string storage_failure_;
};

}  // namespace flotilla
