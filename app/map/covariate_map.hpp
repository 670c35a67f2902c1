#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "app/map/survey.hpp"

namespace flotilla::mapping {

/// The cells of the map at which every covariate is known, with their inputs.
struct CovariateCells {
  std::vector<std::uint32_t> cells;
  InputTable inputs;
};

/// Reads each --raster into `survey.rasters`. One that is of no column becomes a covariate for each
/// of its bands, with its own values at the samples and at the points to predict.
Result<> read_rasters(const MapRequest& request, Survey& survey);

/// From --grid, --raster and --at-depth. Nothing if covariates are used and neither of the first
/// two was given.
Result<std::optional<CovariateCells>> covariate_cells(const MapRequest& request,
                                                      const Survey& survey);

/// The mean and the standard deviation, with NaN in all other cells.
std::array<Raster, 2> predict_cells(const Model& model, const CovariateCells& cells,
                                    const Grid& grid);

}  // namespace flotilla::mapping
