#pragma once

#include <functional>
#include <memory>

#include "actors/coordinator/commands/command_handler.hpp"
#include "actors/coordinator/orders/order_sender.hpp"
#include "actors/coordinator/planning/dispatcher.hpp"

namespace flotilla {

struct CoordinatorSetup {
  std::shared_ptr<const Scenario> scenario;
  std::shared_ptr<Store> store;
  const Clock* clock = nullptr;
  /// Shared by a process's coordinators, so that an operator's change outlives a restart in it.
  std::shared_ptr<double> time_scale = std::make_shared<double>(1);
  bool until_home = false;    ///< Finish once a boat has joined and all are inactive,
  double earliest_end_s = 0;  ///< but not before this mission time.
  std::uint32_t reserved_launch_slots = 0;
  std::string no_real_boats = {};  ///< If not empty, why real boats are refused.
  std::shared_ptr<const CoordinatorExtension> extension = {};
  std::function<void(const pb::Event&)> on_event = {};
  /// Of peers that it turns away. A stranger can cause these at will, so they are not events.
  std::function<void(const std::string&)> on_warning = {};
  /// The mission is finished and stored, or has failed.
  std::function<void(Result<>)> on_end = {};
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
  Result<> handle_heartbeat(Message& heartbeat, double now_s, Effects& effects);
  Result<> handle_command(const Message& command, double now_s, Effects& effects);
  void handle_spec_request(const Message& request, double now_s, Effects& effects);
  void handle_plan(PlanDone& done, double now_s);
  void handle_commit(const CommitDone& done, double now_s, Effects& effects);
  /// Only to the boats that the member's own task names.
  void relay_to_team(const Member& member, const pb::TeamReadings& readings,
                     Effects& effects) const;
  /// Returns false if it cannot be made whole, as its sender is not known.
  bool expand_if_brief(Message& heartbeat) const;
  void log_start(const pb::Record& stored);
  /// Starts whatever plan and commit are due.
  void feed_workers(double now_s, Effects& effects);
  void check_end(double now_s);
  [[nodiscard]] bool may_lack_boats(double now_s) const;
  [[nodiscard]] pb::Status status(double now_s) const;
  CoordinatorParts parts() { return {*setup_.scenario, record_, roster_, specs_, retasker_}; }

  CoordinatorSetup setup_;
  MissionRecord record_;
  Roster roster_;
  Retasker retasker_;
  Dispatcher dispatcher_;
  OrderSender orders_;
  SpecServer specs_;
  CommandHandler commands_;
  double started_mission_s_ = record_.clock().anchor_mission_s;
  double finished_s_ = kNever;
  LatencyLog heartbeat_latency_;
};

}  // namespace flotilla
