#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "planners/horizon/course.hpp"

namespace flotilla::horizon {

/// The error that the models expect of their maps once some courses have been sailed: the posterior
/// variance as a share of each parameter's own, averaged over the water.
///
/// Parameters want much the same routes, so it weighs only the least known one of each boat. As
/// that becomes better known, another takes its place.
class ExpectedError {
 public:
  /// Keeps a reference to the request. A field that changes is judged over the next `period_s`.
  ExpectedError(const PlanRequest& request, Path targets, double period_s);

  /// `gradient` gets the derivative by each of `stops_of(courses)`.
  double operator()(const Courses& courses, Path& gradient) const;

  /// The places over which the error is averaged.
  [[nodiscard]] const Path& targets() const { return targets_; }
  /// Among the targets, row by row, of the least known parameter once the courses are sailed.
  [[nodiscard]] std::vector<double> covariance(const Courses& courses) const;
  /// Of one reading of that parameter.
  [[nodiscard]] double noise_variance() const;

 private:
  struct Term {
    std::size_t parameter = 0;
    double weight = 0;
    std::unique_ptr<const VarianceForecast> forecast;
  };
  struct Visits {
    Path positions;
    std::vector<double> times_s;
    std::vector<std::size_t> indices;  ///< Into `stops_of(courses)`.
  };

  [[nodiscard]] std::vector<std::size_t> least_known_first() const;
  [[nodiscard]] Visits visits(const Courses& courses, std::size_t parameter) const;
  [[nodiscard]] const Model& least_known() const;

  const PlanRequest& request_;
  Path targets_;
  std::vector<double> times_s_;
  std::vector<Term> terms_;  ///< The least known parameter first.
};

}  // namespace flotilla::horizon
