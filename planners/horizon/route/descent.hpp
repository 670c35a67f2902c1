#pragma once

#include <memory>
#include <vector>

#include "core/model/prior.hpp"
#include "planners/horizon/route/neighbourhood.hpp"
#include "planners/horizon/route/route.hpp"

namespace flotilla::horizon {

/// When the boat will read at each of the route's waypoints, if it sets out at `time_s`.
std::vector<double> arrival_times_s(const Route& route, const BoatView& boat, double time_s);

/// The acquisition function: the model's variance once a route has been sailed, as a weighted mean
/// over a neighbourhood's targets.
class ExpectedError {
 public:
  /// Keeps a reference to the boat. A field that changes is judged over the next `period_s`.
  ExpectedError(const Prior& prior, const Neighbourhood& around, const BoatView& boat,
                double period_s);

  /// `gradient` gets the derivative by each waypoint.
  double operator()(const Route& route, Path& gradient) const;

 private:
  const BoatView& boat_;
  double time_s_;
  std::unique_ptr<const VarianceForecast> forecast_;
};

struct ScoredRoute {
  Route route;
  double cost = 0;  ///< The logarithm of the error, plus a penalty if the route is too long.
};

/// Moves all the waypoints together down the gradient of the error, by spectral projected gradients
/// (Birgin, Martinez and Raydan, 2000). None moves much further than `step_m` at a time.
ScoredRoute descend(Route route, const ExpectedError& error, double step_m, int evaluations);

}  // namespace flotilla::horizon
