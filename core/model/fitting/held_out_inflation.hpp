#pragma once

#include "core/model/fitting/fitted_model.hpp"

namespace flotilla {

/// Whether each reading lies much nearer to the next than to most others, as along a track.
bool follows_a_track(const gp::Readings& readings);

/// What must be added to the variance for 95% intervals to hold when whole stretches of the
/// `readings`, which are warped, are left out. Close readings share errors that drift with time, so
/// they agree with each other far better than with the next pass, and the likelihood is too sure.
/// `inflation` is the factor that the variance has already.
HeldOutInflation held_out_inflation(const gp::Kernel& kernel, const gp::Warp& warp,
                                    const gp::Readings& readings, double inflation);

}  // namespace flotilla
