#include "planners/horizon/route/descent.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace flotilla::horizon {
namespace {

/// In a field that changes, this share of the targets are at the end of the period.
constexpr double kFinalShare = 1.0 / 3;
/// More than the error can gain, in its logarithm, from the same share of extra range.
constexpr double kOverrunPenalty = 2;
/// A step may raise the cost by this much: insisting on descent would slow the method down.
constexpr double kToleratedRise = 0.03;
constexpr double kFirstStep = 0.5;
/// The most by which the step's rate shrinks or grows from one step to the next.
constexpr double kMaxRateChange = 3;
/// So many steps in a row keep the legs' bends.
constexpr int kStepsBetweenRoutings = 6;

struct Iterate {
  ScoredRoute scored;
  Path gradient = {};  ///< Of the cost.
};

Iterate evaluate(Route route, const ExpectedError& error) {
  constexpr double kMinError = 1e-12;  // Rounding can take a tiny variance below zero.
  Iterate at{{std::move(route)}};
  const Route& moved = at.scored.route;
  const double expected = std::max(error(moved, at.gradient), kMinError);
  for (Point& slope : at.gradient) slope = slope * (1 / expected);
  at.scored.cost = std::log(expected) + kOverrunPenalty * std::max(0.0, -moved.spare_m()) /
                                            std::max(moved.allowance().length_m, 1.0);
  return at;
}

Route stepped(const Iterate& from, double rate_m2, double step_m) {
  Route route = from.scored.route;
  Path wanted(route.waypoints().begin(), route.waypoints().end());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Point slope = from.gradient[i];
    wanted[i] = wanted[i] - slope * std::min(rate_m2, step_m / length_m(slope));
  }
  route.move_towards(wanted);
  return route;
}

/// The inverse of the curvature between two iterates (Barzilai and Borwein, 1988).
double secant_rate_m2(const Iterate& before, const Iterate& after) {
  const std::span<const Point> from = before.scored.route.waypoints();
  const std::span<const Point> to = after.scored.route.waypoints();
  double moved_m2 = 0;
  double curvature = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    moved_m2 += dot(to[i] - from[i], to[i] - from[i]);
    curvature += dot(to[i] - from[i], after.gradient[i] - before.gradient[i]);
  }
  return curvature > 0 ? moved_m2 / curvature : HUGE_VAL;
}

}  // namespace

std::vector<double> arrival_times_s(const Route& route, const BoatView& boat, double time_s) {
  std::vector<double> times_s(route.waypoints().size());
  for (std::size_t leg = 0; leg < times_s.size(); ++leg) {
    time_s += route.leg_m(leg) / boat.speed_mps + boat.dwell_s;
    times_s[leg] = time_s;
  }
  return times_s;
}

ExpectedError::ExpectedError(const Prior& prior, const Neighbourhood& around, const BoatView& boat,
                             double period_s)
    : boat_(boat), time_s_(around.time_s) {
  std::vector<double> target_times_s;
  for (std::size_t i = 0; i < around.targets.size(); ++i) {
    const double share = std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0);
    target_times_s.push_back(time_s_ + period_s * std::min(1.0, share / (1 - kFinalShare)));
  }
  Path positions;
  std::vector<double> times_s;
  std::vector<std::uint8_t> lender_of;
  for (const auto& [position, time_s, lender] : around.known) {
    lender_of.push_back(lender);
    positions.push_back(position);
    times_s.push_back(time_s);
  }
  forecast_ = prior.forecast({positions, times_s}, lender_of, {around.targets, target_times_s},
                             around.weights, around.spacing_m);
}

double ExpectedError::operator()(const Route& route, Path& gradient) const {
  gradient.assign(route.waypoints().size(), {});
  const std::vector<double> times_s = arrival_times_s(route, boat_, time_s_);
  return forecast_->mean_variance({route.waypoints(), times_s}, gradient);
}

ScoredRoute descend(Route route, const ExpectedError& error, double step_m, int evaluations) {
  Iterate at = evaluate(std::move(route), error);
  ScoredRoute best = at.scored;
  double steepest = 0;
  for (const Point slope : at.gradient) steepest = std::max(steepest, length_m(slope));
  if (!(steepest > 0 && std::isfinite(steepest))) return best;

  double rate_m2 = kFirstStep * step_m / steepest;
  for (int evaluation = 1; evaluation < evaluations; ++evaluation) {
    if (evaluation % kStepsBetweenRoutings == 0) at.scored.route.pull_taut();
    Iterate next = evaluate(stepped(at, rate_m2, step_m), error);
    if (!(next.scored.cost < best.cost + kToleratedRise)) {
      rate_m2 /= kMaxRateChange;
      continue;
    }
    rate_m2 =
        std::clamp(secant_rate_m2(at, next), rate_m2 / kMaxRateChange, rate_m2 * kMaxRateChange);
    at = std::move(next);
    if (at.scored.cost < best.cost) best = at.scored;
  }
  best.route.pull_taut();
  return best;
}

}  // namespace flotilla::horizon
