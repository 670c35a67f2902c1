#include "planners/horizon/refine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flotilla::horizon {
namespace {

/// More than the error can gain, in its logarithm, from the same share of extra range.
constexpr double kOverrunPenalty = 4;
/// A step may raise the cost by this much: insisting on descent would slow the method down.
constexpr double kToleratedRise = 0.05;

constexpr double kFirstStep = 0.3;  ///< Of the longest step.

struct Iterate {
  Candidate candidate;
  Path gradient = {};  ///< Of the cost.
};

Iterate evaluate(Courses courses, const ExpectedError& error) {
  constexpr double kLeastError = 1e-12;  // Rounding can take a tiny variance below zero.
  Iterate at{{std::move(courses)}};
  Candidate& candidate = at.candidate;
  const double expected = std::max(error(candidate.courses, at.gradient), kLeastError);
  for (Point& slope : at.gradient) slope = slope * (1 / expected);
  candidate.cost = std::log(expected);
  for (const Course& course : candidate.courses) {
    candidate.cost += kOverrunPenalty * std::max(0.0, -course.spare_m()) /
                      std::max(course.allowance().length_m, 1.0);
  }
  return at;
}

Courses stepped(const Iterate& from, double rate_m2, double step_m) {
  Courses courses = from.candidate.courses;
  auto slope = from.gradient.begin();
  for (Course& course : courses) {
    Path wanted;
    for (const Point stop : course.stops()) {
      const double rate = std::min(rate_m2, step_m / length_m(*slope));
      wanted.push_back(stop - *slope++ * rate);
    }
    course.move_towards(wanted);
  }
  return courses;
}

/// The inverse of the curvature between two iterates (Barzilai and Borwein, 1988).
double secant_rate_m2(const Iterate& before, const Iterate& after) {
  const Path from = stops_of(before.candidate.courses);
  const Path to = stops_of(after.candidate.courses);
  double moved_m2 = 0;
  double eased = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    moved_m2 += dot(to[i] - from[i], to[i] - from[i]);
    eased += dot(to[i] - from[i], after.gradient[i] - before.gradient[i]);
  }
  return eased > 0 ? moved_m2 / eased : HUGE_VAL;
}

}  // namespace

Candidate refine(Courses courses, const ExpectedError& error, double step_m, int evaluations) {
  for (Course& course : courses) {
    course.untangle();
    if (course.spare_m() < 0)
      course.move_towards(Path(course.stops().begin(), course.stops().end()));
  }
  Iterate at = evaluate(std::move(courses), error);
  Candidate best = at.candidate;
  double steepest = 0;
  for (const Point slope : at.gradient) steepest = std::max(steepest, length_m(slope));
  if (!(steepest > 0 && std::isfinite(steepest))) return best;

  double rate_m2 = kFirstStep * step_m / steepest;
  for (int evaluation = 1; evaluation < evaluations; ++evaluation) {
    Iterate next = evaluate(stepped(at, rate_m2, step_m), error);
    if (!(next.candidate.cost < best.cost + kToleratedRise)) {
      rate_m2 /= 4;
      continue;
    }
    rate_m2 = std::clamp(secant_rate_m2(at, next), rate_m2 / 4, rate_m2 * 3);
    at = std::move(next);
    if (at.candidate.cost < best.cost) best = at.candidate;
  }
  return best;
}

}  // namespace flotilla::horizon
