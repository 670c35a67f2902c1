#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "core/planner.hpp"
#include "planners/session/route_fitter.hpp"

namespace flotilla {

/// Where the boats of one plan may stop, and what a boat does if its own task cannot be used.
class StopRule {
 public:
  /// Logs what the planner got wrong: it follows "the planner gave BOAT".
  using Warn = std::function<void(std::string_view)>;

  /// Stops at the request's sites or, with none, anywhere. Keeps a reference to the request.
  static std::unique_ptr<StopRule> of(const PlanRequest& request);
  virtual ~StopRule() = default;

  /// Notes that the boat will carry out `task`.
  virtual void reserve(const BoatView& boat, const Task& task) = 0;
  /// `wanted`, with each waypoint moved to a place that the boat may use, or else dropped.
  [[nodiscard]] virtual FollowRoute placed(const FollowRoute& wanted, const BoatView& boat,
                                           const Warn& warn) const = 0;
  /// For a boat whose task is missing or invalid, or repeats its last.
  [[nodiscard]] virtual Task substitute(const RouteFitter& fitter, Rng& rng) const = 0;
  /// For a boat that cannot afford the first stop of its route.
  [[nodiscard]] virtual Task final_stop(const RouteFitter& fitter) const = 0;
};

}  // namespace flotilla
