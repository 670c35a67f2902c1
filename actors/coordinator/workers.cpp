#include "actors/coordinator/workers.hpp"

namespace flotilla {
namespace {

/// The coordinator waits for each job's answer, so even a throw must give one.
template <class Job>
auto catching(const Job& job) -> decltype(job()) {
  try {
    return job();
  } catch (const std::exception& error) {
    return failed("{}", error.what());
  }
}

}  // namespace

void PlanWorker::receive(Message& message, double /*now_s*/, Effects& effects) {
  if (auto* payload = message.payload_as<StartPlan>()) {
    send_payload(kCoordinator, PlanDone{payload->epoch, catching([&] { return plan(*payload); })},
                 effects);
  }
}

Result<CheckedPlan> PlanWorker::plan(StartPlan& payload) {
  if (payload.epoch != epoch_) {  // An epoch's first job brings every sample again.
    session_ = FLOTILLA_TRY(PlanningSession::open(setup_));
    epoch_ = payload.epoch;
  }
  return session_->plan(std::move(payload.job));
}

void StoreWorker::receive(Message& message, double /*now_s*/, Effects& effects) {
  if (const auto* payload = message.payload_as<StartCommit>()) {
    const pb::Record& changes = *payload->changes;
    send_payload(kCoordinator,
                 CommitDone{changes.epoch(), catching([&] { return store_->commit(changes); })},
                 effects);
  }
}

}  // namespace flotilla
