#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "actors/coordinator/fleet/member.hpp"
#include "actors/coordinator/record/mission_record.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// Owns the fleet's members: who is present, lost or released, with what task and lease.
/// Everyone else sees them as constants, and each change to a record is queued for the store here.
class Roster {
 public:
  Roster(const Scenario& scenario, MissionRecord& record, const pb::Record& stored, double now_s);

  [[nodiscard]] const Members& members() const { return members_; }
  /// Null for an unknown name.
  [[nodiscard]] const Member* find(const std::string& name) const;
  /// Fails, with the nearest name, for an unknown one.
  [[nodiscard]] Result<const Member*> lookup(const std::string& name) const;

  /// Brings the member of an authorized heartbeat up to date. Null if the heartbeat is old, or if
  /// its sender must wait until another program that has the name is surely gone.
  Result<const Member*> handle_heartbeat(const Message& heartbeat, double now_s);
  /// Counts what has crossed the link. It is stored with the member's next change.
  void count_bytes(const Member& member, std::size_t from_boat, std::size_t to_boat);
  /// It is of use though it cannot work, as it has entries still to deliver.
  void note_delivering(const Member& member, double now_s);
  void count_sample(const Member& member, const pb::Entry::Sample& sample, bool is_stop);

  /// Starts the wait that `end_wait` returns, unless one is running.
  void note_asking(const Member& member, double now_s);
  std::optional<double> end_wait(const Member& member, double now_s);
  /// The new task voids whatever the member was doing, and any plan in flight for it.
  void assign(const Member& member, pb::Task task);
  /// Takes its task away, and its team's, and sends it home if the operator has said so.
  void revoke_task(const Member& member);
  /// The lease for an order that echoes its latest heartbeat. Its task must be on disk.
  double grant_lease_s(const Member& member);
  /// Declares silent boats lost. Returns when it is next needed.
  double expire_leases(double now_s);
  /// Notes the longest lease on disk, so that a restarted coordinator waits it out.
  void record_lease_length();
  /// Releases the boat if it is home with nothing left to give, and takes it back if not.
  void review_release(const Member& member, double now_s);
  void set_directive(const Member& member, pb::Member::Directive directive, double now_s,
                     const std::string& reason);
  /// None clears it. The caller gives the task that carries it out.
  void set_errand(const Member& member, std::optional<Point> place);
  /// An event of one boat, with the state that it is now in.
  void log(const Member& member, pb::Event::Kind kind, double now_s, const std::string& reason);

  [[nodiscard]] bool has_changes() const { return !changed_.empty(); }
  /// The next commit takes every latest report, which otherwise waits for another change.
  void store_reports();
  /// The records that have changed since the last call.
  std::vector<pb::Member> take_changes();
  /// That record is on disk. Returns whether its task is new there, and so may now go out.
  bool mark_stored(const pb::Member& stored);

  /// Whether every boat is home, dropped, or out of action for longer than the grace period.
  [[nodiscard]] bool all_inactive(double now_s) const;
  [[nodiscard]] bool has_real_boat() const;
  /// Whether a real boat is neither known to be home nor dropped, however long it has been idle.
  [[nodiscard]] bool has_real_boat_out() const;
  [[nodiscard]] std::uint64_t losses() const { return losses_; }
  /// As for `Timing`. It grows with the fleet.
  [[nodiscard]] double radio_period_s() const;
  [[nodiscard]] Timing timing() const {
    return {scenario_.mission.link(), record_.clock().scale, radio_period_s()};
  }

 private:
  Member& own(const Member& member) { return members_.at(member.name()); }
  /// The way to every change that must be stored.
  pb::Member& edit(const Member& member);
  /// Whether another incarnation may take the member's name now.
  Result<bool> may_take_over(Member& member, const pb::Heartbeat& heartbeat, double now_s);
  void begin_incarnation(Member& member, std::uint64_t incarnation, double now_s);
  void note_contact(Member& member, double now_s);
  /// Follows the boat's word on which of its tasks it holds.
  void renumber_idle_task(Member& member);
  void update_revision(Member& member, std::uint64_t reported);
  void update_report(Member& member, const pb::Report& report, double now_s);
  [[nodiscard]] bool has_delivered_all(const Member& member) const;

  const Scenario& scenario_;
  MissionRecord& record_;
  Members members_;
  std::set<std::string> changed_;
  std::uint64_t losses_ = 0;
};

}  // namespace flotilla
