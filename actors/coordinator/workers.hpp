#pragma once

#include <memory>

#include "actors/runtime/machine.hpp"
#include "messages/record/store.hpp"
#include "messages/wire/wire.hpp"
#include "planners/planning_session.hpp"

namespace flotilla {

inline constexpr const char* kPlanWorker = "coordinator/planner";
inline constexpr const char* kStoreWorker = "coordinator/store";

// Payloads between the coordinator and its workers. Each worker has one job at a time. The epoch
// tells a restarted coordinator that an answer was meant for its predecessor.

struct StartPlan {
  std::uint64_t epoch = 0;
  PlanJob job;
};

struct PlanDone {
  std::uint64_t epoch = 0;
  Result<CheckedPlan> outcome;
};

struct StartCommit {
  std::shared_ptr<const pb::Record> changes;
};

struct CommitDone {
  std::uint64_t epoch = 0;
  Result<> outcome;
};

template <class T>
void send_payload(const std::string& to, T payload, Effects& effects) {
  effects.messages.push_back(
      {envelope(kCoordinator, to), {}, std::make_shared<T>(std::move(payload))});
}

/// Fits the models and runs the planner, so that a heartbeat never waits for either.
class PlanWorker final : public Machine {
 public:
  explicit PlanWorker(PlanningSetup setup) : setup_(std::move(setup)) {}

  void wake(double /*now_s*/, Effects& /*effects*/) override {}
  void receive(Message& message, double now_s, Effects& effects) override;

 private:
  Result<CheckedPlan> plan(StartPlan& payload);

  PlanningSetup setup_;
  std::uint64_t epoch_ = 0;
  std::unique_ptr<PlanningSession> session_;
};

/// Waits for the disk on the coordinator's behalf.
class StoreWorker final : public Machine {
 public:
  explicit StoreWorker(std::shared_ptr<Store> store) : store_(std::move(store)) {}

  void wake(double /*now_s*/, Effects& /*effects*/) override {}
  void receive(Message& message, double now_s, Effects& effects) override;

 private:
  std::shared_ptr<Store> store_;
};

}  // namespace flotilla
