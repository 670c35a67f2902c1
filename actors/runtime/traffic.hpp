#pragma once

namespace flotilla {

/// Boats and the coordinator both take a boat that has been still for this long to be staying.
inline constexpr double kLyingS = 60;

}  // namespace flotilla
