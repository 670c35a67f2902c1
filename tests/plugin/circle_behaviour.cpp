// A new onboard behaviour, and a planner that asks for it.
#include <numbers>

#include "planners/behaviours/registry.hpp"
#include "planners/registry.hpp"

namespace flotilla {
namespace {

/// Measures at points round the place where it began, and passes over those that it cannot reach.
class Circle final : public Behaviour {
 public:
  explicit Circle(double radius_m) : radius_m_(radius_m) {}

  StepResult step(const Situation& situation, Helm& helm) override {
    if (!centre_) centre_ = situation.position;
    for (; next_ < kPoints; ++next_) {
      const SteerProgress progress =
          helm.steer(*centre_ + unit_vector(2 * std::numbers::pi * next_ / kPoints) * radius_m_);
      if (progress == SteerProgress::kArrived) helm.measure({});
      if (progress != SteerProgress::kNoWay) return {};
    }
    return {.done = true};
  }

  bool measured(const Measurement& /*measurement*/) override { return ++next_ < kPoints; }

 private:
  static constexpr int kPoints = 12;

  double radius_m_;
  std::optional<Point> centre_;
  int next_ = 0;
};

Result<std::unique_ptr<Behaviour>> make_circle(const Task& task,
                                               const BehaviourContext& /*context*/) {
  const CustomTask custom = FLOTILLA_TRY(task_as<CustomTask>(task));
  if (!custom.options.contains("radius_m")) return invalid("a circle needs radius_m");
  return std::make_unique<Circle>(FLOTILLA_TRY(parse_number(custom.options.at("radius_m"))));
}

const BehaviourRegistry::Add kBehaviour({.name = "circle", .make = make_circle});

class OneCircle final : public Planner {
 public:
  explicit OneCircle(const Options& /*options*/) {}

  Result<Plan> plan(const PlanRequest& request, Rng& /*rng*/) const override {
    return answer_each(request, [&](std::size_t boat) -> Task {
      if (request.boats[boat].stops_made > 0) return Retire{};
      return CustomTask{"circle", {{"radius_m", "60"}}};
    });
  }
};

const PlannerRegistry::Add kPlanner({.name = "one-circle",
                                     .summary = "Each boat circles its launch",
                                     .make = make_planner_from<OneCircle>});

}  // namespace
}  // namespace flotilla
