#pragma once

#include <cstdint>
#include <memory>

#include "core/model/fitter.hpp"

namespace flotilla {

/// Fits a field that may hold a few extreme readings, such as those of a release.
///
/// A stationary process either takes them for noise, or gives up the rest of the field to pass
/// through them. So `fit_background` is given the other readings, and each extreme one is added as
/// a peak that dies out by its nearest ordinary neighbour. `thorough` also looks for readings that
/// are ordinary in size but that the background misses by far, which can cost a second fit.
/// A borrowed reading, for which `lender_of` is not 0, is of another field, and makes no peak.
std::shared_ptr<const Model> fit_with_hot_spots(const Observations& observations,
                                                std::span<const std::uint8_t> lender_of,
                                                const FitFunction& fit_background, bool thorough);

}  // namespace flotilla
