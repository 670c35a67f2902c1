#pragma once

#include <array>
#include <optional>

#include "core/model/model.hpp"
#include "core/water/grid.hpp"

namespace flotilla {

class WaterMap;

/// The mean and the standard deviation on the water's grid, with NaN on land, at `time_s` or else
/// at the time of the latest reading. Where the model is smooth, cells are interpolated, to well
/// within `ModelSummary::negligible`.
std::array<Raster, 2> predict_map(const Model& model, const WaterMap& water,
                                  std::optional<double> time_s = {});

}  // namespace flotilla
