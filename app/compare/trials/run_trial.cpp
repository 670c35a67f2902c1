#include "app/compare/trials/run_trial.hpp"

#include <chrono>
#include <utility>

#include "actors/coordinator/planning/planning_setup.hpp"
#include "app/compare/measures.hpp"
#include "sim/virtual_mission.hpp"

namespace flotilla::compare {
namespace {

struct DecisionTimes {
  std::chrono::duration<double, std::milli> total{};
  std::size_t decisions = 0;
};

/// Times the plan worker on the wall clock, which alone sees a planner in another process.
class Stopwatch final : public Machine {
 public:
  Stopwatch(std::unique_ptr<Machine> worker, DecisionTimes& times)
      : worker_(std::move(worker)), times_(times) {}

  void wake(double now_s, Effects& effects) override { worker_->wake(now_s, effects); }
  void receive(Message& message, double now_s, Effects& effects) override {
    if (const auto* payload = message.payload_as<StartPlan>()) {
      times_.decisions += std::ranges::count(payload->job.boats, true, &BoatView::asking);
    }
    const auto start = std::chrono::steady_clock::now();
    worker_->receive(message, now_s, effects);
    times_.total += std::chrono::steady_clock::now() - start;
  }

 private:
  std::unique_ptr<Machine> worker_;
  DecisionTimes& times_;
};

Result<Trial> try_trial(const Scenario& scenario, const pb::Record& earlier,
                        const Choice& shared_model, std::span<const Point> places,
                        const std::stop_token& stop) {
  DecisionTimes times;
  VirtualMission mission(scenario);
  const auto timed = [&](const std::string& address,
                         std::unique_ptr<Machine> machine) -> std::unique_ptr<Machine> {
    if (address != kPlanWorker) return machine;
    return std::make_unique<Stopwatch>(std::move(machine), times);
  };
  const pb::Record record = FLOTILLA_TRY(mission.run(
      {.earlier = earlier, .give_up = [&] { return stop.stop_requested(); }, .wrap = timed}));

  const std::vector<Sample> samples = screen_samples(record, scenario).samples;
  const Models own = FLOTILLA_TRY(fit_models(samples, scenario));
  const Choice own_model = FLOTILLA_TRY(model_choice(scenario.mission, {}));
  const Choice other_model = FLOTILLA_TRY(model_choice(scenario.mission, shared_model));
  Models shared = own;
  if (own_model.name != other_model.name || own_model.options != other_model.options)
    shared = FLOTILLA_TRY(fit_models(samples, scenario, shared_model));
  const FinishedMission finished{scenario, record, mission.world().field,  samples, own,
                                 shared,   places, record.state().time_s()};
  Trial trial{measure(finished), FLOTILLA_TRY(error_curve(finished))};
  if (times.decisions > 0) {
    trial.measures["decision_ms"] = times.total.count() / static_cast<double>(times.decisions);
  }
  double& mended = trial.measures["mended"];
  for (const pb::Event& event : record.events()) {
    if (event.kind() == pb::Event::PLANNER && ++mended == 1) trial.warning = event.reason();
  }
  return trial;
}

}  // namespace

Trial run_trial(const Scenario& scenario, const pb::Record& earlier, const Choice& shared_model,
                std::span<const Point> places, const std::stop_token& stop) {
  Result<Trial> trial = try_trial(scenario, earlier, shared_model, places, stop);
  return trial ? std::move(*trial) : Trial{.failure = trial.error().message};
}

}  // namespace flotilla::compare
