#pragma once

#include "actors/coordinator/ledger.hpp"
#include "messages/scenario.hpp"

namespace flotilla {

/// Who is in the fleet: joins, losses, releases, and the operator's word on each boat.
class Roster {
 public:
  static constexpr std::size_t kMaxBoats = 20'000;

  Roster(const Scenario& scenario, Ledger& ledger, double now_s);

  /// Whether the sender may speak for the boat in this mission at all.
  [[nodiscard]] Result<> vet(const Message& heartbeat) const;
  /// The member, brought up to date. Null if the heartbeat is old, or if its sender must wait
  /// until another program that has the name is surely gone.
  Result<Member*> hear(const Message& heartbeat, double now_s);

  /// Declares silent boats lost. Returns when it is next needed.
  double check_leases(double now_s);
  /// Releases the boat if it is home with nothing left to give, and takes it back if not.
  void review_release(Member& member, double now_s);
  void set_leave(Member& member, pb::Member::Directive leave, double now_s,
                 const std::string& reason);

  /// Whether every boat is home, dropped, or out of action for longer than the grace period.
  [[nodiscard]] bool all_settled(double now_s) const;
  [[nodiscard]] bool has_real_boat() const;
  [[nodiscard]] std::uint64_t losses() const { return losses_; }
  [[nodiscard]] Timing timing() const { return {scenario_.mission.link(), ledger_.clock.scale}; }

 private:
  Result<bool> challenge(Member& member, const pb::Heartbeat& heartbeat, double now_s);
  void update(Member& member, const pb::Report& report, double now_s);
  /// Takes its task away, and its team's, and sends it home if the operator has said so.
  void reset_task(Member& member);
  [[nodiscard]] bool delivered_all(const Member& member) const;

  const Scenario& scenario_;
  Ledger& ledger_;
  std::uint64_t losses_ = 0;
};

}  // namespace flotilla
