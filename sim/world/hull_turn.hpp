#pragma once

#include "core/water/handling.hpp"

namespace flotilla {

/// How a hull with a turning circle and inertia moves in `step_s`, while it turns towards `mark`
/// ahead or astern. It turns only as fast as it has way on.
Motion turned(const Handling& handling, Motion motion, Point mark, Manoeuvre manoeuvre,
              double step_s);

}  // namespace flotilla
