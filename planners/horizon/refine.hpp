#pragma once

#include "planners/horizon/expected_error.hpp"

namespace flotilla::horizon {

struct Candidate {
  Courses courses;
  double cost = 0;  ///< The logarithm of the error, plus a penalty for any course that is too long.
};

/// Moves all the stops together down the slope of the error, by spectral projected gradients
/// (Birgin, Martinez and Raydan, 2000). No stop moves much further than `step_m` at a time.
Candidate refine(Courses courses, const ExpectedError& error, double step_m, int evaluations);

}  // namespace flotilla::horizon
