#include "planners/behaviours/registry.hpp"

namespace flotilla {
namespace {

class HoldBehaviour final : public Behaviour {
 public:
  explicit HoldBehaviour(Hold task) : duration_s_(task.duration_s) {}

  StepResult step(const Situation& situation, Helm& helm) override {
    helm.halt();
    if (!until_s_) until_s_ = situation.time_s + duration_s_;
    if (situation.time_s >= *until_s_) return {.done = true};
    return {.wake_s = *until_s_};
  }

  void suspend() override { until_s_.reset(); }

 private:
  double duration_s_;
  std::optional<double> until_s_;
};

Result<std::unique_ptr<Behaviour>> make_hold(const Task& task,
                                             const BehaviourContext& /*context*/) {
  return std::make_unique<HoldBehaviour>(FLOTILLA_TRY(task_as<Hold>(task)));
}

const BehaviourRegistry::Add kHold({.name = "hold", .make = make_hold});

}  // namespace
}  // namespace flotilla
