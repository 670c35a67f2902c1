#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/model/screening.hpp"
#include "core/model/screening/tracks.hpp"

namespace flotilla::screening {

/// Finds the sensors' offsets, drifts and lags from where their tracks cross or pass close, as
/// crossover analysis does in marine surveys. `sources` names each track.
SensorCalibration calibrate(std::span<const Track> tracks, std::span<const std::string> sources,
                            const ScreeningOptions& options);

/// Takes the errors off the tracks. A reading with a flag has no part in undoing a lag.
void correct(std::span<const SensorError> errors, std::span<const std::string> sources,
             std::span<const ReadingFlag> flags, std::span<Track> tracks);

}  // namespace flotilla::screening
