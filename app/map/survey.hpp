#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "app/map/map_request.hpp"
#include "core/model/screening.hpp"
#include "core/model/survey_fitter.hpp"
#include "core/water/water_map.hpp"

namespace flotilla::mapping {

/// Where the local frame lies.
struct Frame {
  std::optional<LonLat> origin;
  Point offset;  ///< With no origin: the frame's zero, in the table's own metres.

  Result<> place(SampleRows& rows) const;
  /// Longitude and latitude, or the table's own metres.
  [[nodiscard]] Point outside(Point position) const;
};

/// A table of places with their inputs: points to predict at, or a grid of covariates.
struct PointTable {
  Table table;
  SampleRows rows;
};

/// All that was read, in one frame.
struct Survey {
  SampleRows samples;
  std::size_t rows_read = 0;
  bool has_times = false;  ///< Whether or not they are an input.
  Frame frame;
  std::shared_ptr<const WaterMap> area;
  std::optional<PointTable> points;
  std::optional<PointTable> grid;
  double grid_spacing_m = 0;
  std::optional<double> time_s;  ///< What the maps are for.
  std::optional<double> depth;
  /// The covariates that have a raster, named as in `samples.covariate_names`.
  std::vector<Raster> rasters;
  std::vector<ParameterTraits> traits;          ///< One a value.
  std::vector<SensorCalibration> calibrations;  ///< Likewise. Times are since the first row.
};

Result<Survey> read_survey(const MapRequest& request);

Path positions_of(const SampleRows& rows);
/// Adds the row with its covariates.
void add_row(const SampleRows::Row& row, SampleColumns& columns);
SampleColumns columns_of(const SampleRows& rows);

}  // namespace flotilla::mapping
