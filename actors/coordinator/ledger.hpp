#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "actors/coordinator/member.hpp"
#include "actors/runtime/timing.hpp"
#include "core/clock.hpp"

namespace flotilla {

/// The mission's state as the coordinator has it, and the changes that are on their way to disk.
class Ledger {
 public:
  /// Past this many entries awaiting the disk, more are not taken; boats keep and resend them.
  static constexpr int kMaxPendingEntries = 100'000;
  /// Past this many events awaiting the disk, more are only shown.
  static constexpr int kMaxPendingEvents = 100'000;
  static constexpr std::size_t kMaxJournals = 200'000;

  /// How far a boat's journal has come, with no gaps.
  struct Progress {
    std::uint64_t received = 0;
    std::uint64_t stored = 0;
  };

  Ledger(const pb::Record& stored, const Clock& wall, MissionClock clock,
         std::function<void(const pb::Event&)> on_event);

  const std::uint64_t epoch;
  MissionClock clock;
  Members members;

  [[nodiscard]] const pb::MissionState& state() const { return state_; }
  pb::MissionState& change_state();
  [[nodiscard]] const std::string& planner_memory() const { return planner_memory_; }
  void remember(std::string planner_memory);
  void changed(const Member& member) { changed_members_.insert(member.name()); }
  /// Gives the member a new task, which voids whatever it was doing and any plan in flight for it.
  void assign(Member& member, pb::Task task);
  void log(double now_s, pb::Event::Kind kind, const std::string& boat, const std::string& reason);

  /// Null unless the entry is the next of its journal and there is room for it.
  const pb::StoredEntry* take(const std::string& boat, const std::string& journal,
                              const pb::Entry& entry);
  [[nodiscard]] Progress progress(const std::string& boat, const std::string& journal) const;

  /// Sends the changes to the store worker, unless it is busy.
  void commit(double now_s, Effects& effects);
  /// Returns the boats that have news: a task to be given, or entries to be acknowledged.
  std::set<std::string> committed(const Result<>& outcome, double now_s);

  [[nodiscard]] bool all_stored() const { return !in_flight_ && !has_changes(); }
  [[nodiscard]] int pending_entries() const;
  [[nodiscard]] const std::string& storage_failure() const { return storage_failure_; }

 private:
  [[nodiscard]] bool has_changes() const;

  const Clock& wall_;
  std::function<void(const pb::Event&)> on_event_;
  pb::MissionState state_;
  std::string planner_memory_;
  std::map<std::pair<std::string, std::string>, Progress> journals_;
  pb::Record pending_;
  std::set<std::string> changed_members_;
  std::shared_ptr<const pb::Record> in_flight_;
  double retry_s_ = kNever;
  std::string storage_failure_;
};

}  // namespace flotilla
