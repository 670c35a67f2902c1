#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "actors/coordinator/dispatcher.hpp"
#include "actors/coordinator/latency_log.hpp"
#include "actors/coordinator/roster.hpp"

namespace flotilla {

struct CoordinatorSetup {
  std::shared_ptr<const Scenario> scenario;
  std::shared_ptr<Store> store;
  const Clock* clock = nullptr;
  double time_scale = 1;
  bool until_home = false;  ///< Finish once a boat has joined and all have settled.
  std::function<void(const pb::Event&)> on_event = {};
  std::function<void(Result<>)> on_end =
      {};  ///< The mission is finished and stored, or has failed.
};

/// Takes in heartbeats and commands, and gives out leased orders.
class Coordinator final : public Machine {
 public:
  /// Starts a new epoch on the store, and carries on from what it holds.
  static Result<std::unique_ptr<Machine>> resume(CoordinatorSetup setup);

  Coordinator(CoordinatorSetup setup, const pb::Record& stored);

  void wake(double now_s, Effects& effects) override;
  void receive(Message& message, double now_s, Effects& effects) override;

 private:
  struct Briefed {
    std::string connection;
    std::uint32_t first_launch_slot = 0;
    double again_s = 0;
  };

  Result<> hear(const Message& heartbeat, double now_s, Effects& effects);
  void brief(const Message& request, double now_s, Effects& effects);
  /// Only to the boats that its own task names.
  void pass_on(const Member& member, const pb::TeamReadings& readings, Effects& effects) const;
  void send_order(Member& member, double now_s, Effects& effects);
  void take_payload(std::any& payload, double now_s, Effects& effects);
  /// Returns the first.
  std::uint32_t take_launch_slots(std::uint32_t count);
  void follow_schedule(double now_s);
  void check_end(double now_s);

  // In operator_commands.cpp.
  Result<> answer(const Message& command, double now_s, Effects& effects);
  Result<> obey(const pb::Command& command, double now_s, Effects& effects);
  Result<> set_leave(const std::string& boat, pb::Member::Directive leave, double now_s);
  Result<> inject(pb::Fault fault, double now_s, Effects& effects);
  Result<> set_time_scale(double time_scale, double now_s);
  void set_stage(pb::Stage stage, double now_s, const std::string& reason);
  [[nodiscard]] pb::Status status(double now_s) const;

  CoordinatorSetup setup_;
  Ledger ledger_;
  Roster roster_;
  Dispatcher dispatcher_;
  std::uint64_t serial_ = 0;
  std::deque<pb::Reply> recent_replies_;  ///< So that a repeated command is not obeyed twice.
  std::deque<Briefed> recently_briefed_;
  double next_briefing_s_ = 0;
  double finished_s_ = kNever;
  LatencyLog decision_latency_;
  LatencyLog heartbeat_latency_;
};

}  // namespace flotilla
