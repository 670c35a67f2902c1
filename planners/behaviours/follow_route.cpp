#include <algorithm>

#include "planners/behaviours/dwell.hpp"
#include "planners/behaviours/registry.hpp"

namespace flotilla {
namespace {

class RouteBehaviour final : public Behaviour {
 public:
  RouteBehaviour(FollowRoute route, const BehaviourContext& context)
      : context_(context), waypoints_(std::move(route.waypoints)), dwell_(context.dwell_s) {
    // The route ends where it would leave the water, whatever the planner said.
    const auto ashore = [&](const Waypoint& waypoint) {
      return context.workspace.clearance_m(waypoint.position) <= 0;
    };
    waypoints_.erase(std::ranges::find_if(waypoints_, ashore), waypoints_.end());
  }

  StepResult step(const Situation& situation, Helm& helm) override {
    for (; next_ < waypoints_.size(); ++next_) {
      const SteerProgress progress = helm.steer(waypoints_[next_].position);
      if (progress == SteerProgress::kNoWay) continue;  // A new keep-out zone may have closed it.
      if (progress == SteerProgress::kUnderWay) return sample_under_way(situation, helm);
      if (waypoints_[next_].stop) return dwell_.wait_and_measure(situation, helm);
    }
    return {.done = true};
  }

  void suspend() override { dwell_.reset(); }

  bool measured(const Measurement& measurement) override {
    if (measurement.under_way) return true;
    dwell_.reset();
    ++next_;
    return true;
  }

 private:
  StepResult sample_under_way(const Situation& situation, Helm& helm) const {
    constexpr double kSpacingTolerance = 0.01;
    if (!context_.sample_every_m || helm.measuring()) return {};
    const double left_m =
        situation.last_reading_m + *context_.sample_every_m - situation.travelled_m;
    if (left_m > kSpacingTolerance * *context_.sample_every_m)
      return {.wake_s = situation.time_s + left_m / context_.fleet_speed_mps};
    helm.measure({.under_way = true});
    return {};
  }

  const BehaviourContext& context_;
  std::vector<Waypoint> waypoints_;
  std::size_t next_ = 0;
  Dwell dwell_;
};

Result<std::unique_ptr<Behaviour>> make_follow_route(const Task& task,
                                                     const BehaviourContext& context) {
  return std::make_unique<RouteBehaviour>(FLOTILLA_TRY(task_as<FollowRoute>(task)), context);
}

const BehaviourRegistry::Add kFollowRoute({.name = "follow-route", .make = make_follow_route});

}  // namespace
}  // namespace flotilla
