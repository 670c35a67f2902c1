#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "core/planner.hpp"
#include "planners/parts/tours.hpp"

namespace flotilla {

/// The tours in the request's memory, less those of boats that have gone.
Tours tours_of_present_boats(const PlanRequest& request);

/// The model as it will be once the boats that are under way have made the stops in `tours`.
/// In a large fleet only the stops nearest to `here` count.
std::shared_ptr<const Model> model_after_tours(const PlanRequest& request, std::size_t parameter,
                                               const Tours& tours, Point here);

/// How much trips would reduce a model's variance, weighted by how much each place matters.
class VarianceReduction {
 public:
  /// How much the error at a place matters, given the prediction there.
  using Weight = std::function<double(double mean, double sd)>;

  /// Keeps a reference to the request.
  VarianceReduction(const PlanRequest& request, const Model& model, const Weight& weight,
                    double step_m);

  /// Navigable places where much weighted variance is left, well apart, the best first.
  [[nodiscard]] const Path& candidates() const { return candidates_; }

  struct Trip {
    Path stops;
    double reduction_per_m = 0;  ///< The fall in weighted variance for each metre.
  };
  /// The way to `goal` with a stop every step. None if it is too short or cannot be sailed.
  [[nodiscard]] std::optional<Trip> trip(const BoatView& boat, Point goal) const;

 private:
  void choose_candidates(std::span<const Point> targets, std::span<const double> variances);
  [[nodiscard]] double variance_after(std::span<const Point> stops) const;

  const PlanRequest& request_;
  double step_m_;
  std::unique_ptr<const VarianceForecast> forecast_;
  double variance_ = 0;
  Path candidates_;
};

/// Whether `place` is in the boat's part of the water, and may be within its range.
bool may_visit(const PlanRequest& request, const BoatView& boat, Point place);

/// One step towards a random place, for a boat with no better goal.
FollowRoute random_step(const PlanRequest& request, const BoatView& boat, double step_m, Rng& rng);

}  // namespace flotilla
