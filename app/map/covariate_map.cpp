#include "app/map/covariate_map.hpp"

#include <algorithm>
#include <functional>

#include "core/land/terrain.hpp"
#include "core/water/geometry/segment_tree.hpp"
#include "drivers/gis/read_water.hpp"

namespace flotilla::mapping {
namespace {

/// One covariate at a place, given the nearest row of the grid, if there is a grid.
using Layer = std::function<double(Point, const SampleRows::Row*)>;

Result<Layer> raster_layer(const std::string& file, const MapRequest& request,
                           const Survey& survey) {
  std::vector<Raster> bands =
      FLOTILLA_TRY(read_bands(file, survey.area->spec(), request.samples.format.crs));
  if (bands.size() > 1)
    return invalid("{}: has {} bands; take one out, as with gdal_translate -b", file, bands.size());
  return [band = std::move(bands[0])](Point position, const SampleRows::Row*) {
    return cell_value(band, position);
  };
}

Result<std::vector<Layer>> layers_of(const MapRequest& request, const Survey& survey) {
  const std::vector<std::string>& names = survey.samples.covariate_names;
  std::vector<Layer> layers(names.size());
  const auto layer_named = [&](const std::string& name) -> Layer& {
    return layers[std::ranges::find(names, name) - names.begin()];
  };
  for (const std::string& raster : request.rasters) {
    const std::size_t equals = raster.find('=');
    if (equals == std::string::npos)
      return invalid("--raster '{}' is not of the form COVARIATE=FILE", raster);
    const std::string name = raster.substr(0, equals);
    if (std::ranges::count(names, name) == 0)
      return unknown_name("--raster covariate", name, names);
    layer_named(name) = FLOTILLA_TRY(raster_layer(raster.substr(equals + 1), request, survey));
  }
  for (std::size_t i = 0; survey.grid && i < survey.grid->rows.covariate_names.size(); ++i) {
    layer_named(survey.grid->rows.covariate_names[i]) = [i](Point, const SampleRows::Row* row) {
      return row->covariates[i];
    };
  }
  if (survey.depth)
    layers.back() = [depth = *survey.depth](Point, const SampleRows::Row*) { return depth; };
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (!layers[i])
      return invalid("the covariate '{0}' has no map; give --raster {0}=FILE or a --grid",
                     names[i]);
  }
  return layers;
}

}  // namespace

Result<std::optional<CovariateCells>> covariate_cells(const MapRequest& request,
                                                      const Survey& survey) {
  const bool needs_layers = survey.samples.covariate_names.size() > (request.has_depth ? 1 : 0);
  if (needs_layers && !survey.grid && request.rasters.empty()) return std::nullopt;
  const std::vector<Layer> layers = FLOTILLA_TRY(layers_of(request, survey));
  const auto grid_points =
      water::SegmentTree::of_points(survey.grid ? positions_of(survey.grid->rows) : Path{});
  // Half a diagonal covers the grid's own cells; a stated area is filled up to its edge.
  const double reach_m = survey.grid_spacing_m * (request.area.empty() ? 0.75 : 2);
  CovariateCells result;
  for (const std::uint32_t cell : survey.area->water_cells()) {
    const Point centre = survey.area->grid().centre(cell);
    const auto nearest = grid_points.nearest(centre, reach_m);
    if (survey.grid && !nearest) continue;
    const SampleRows::Row* row = nearest ? &survey.grid->rows.rows[nearest->id] : nullptr;
    result.cells.push_back(cell);
    result.inputs.positions.push_back(centre);
    for (const Layer& layer : layers) result.inputs.covariates.push_back(layer(centre, row));
  }
  if (result.cells.empty())
    return invalid("{}: none of its points lies in the area to map", request.grid.string());
  if (survey.time_s) result.inputs.times_s = {*survey.time_s};
  return result;
}

std::array<Raster, 2> predict_cells(const Model& model, const CovariateCells& cells,
                                    const Grid& grid) {
  const std::vector<float> blank(grid.size(), NAN);
  std::array<Raster, 2> bands{{{"mean", "", grid, blank}, {"sd", "", grid, blank}}};
  const Prediction prediction = model.predict(cells.inputs.sites());
  for (std::size_t i = 0; i < cells.cells.size(); ++i) {
    bands[0].values[cells.cells[i]] = static_cast<float>(prediction.mean[i]);
    bands[1].values[cells.cells[i]] = static_cast<float>(prediction.sd[i]);
  }
  return bands;
}

}  // namespace flotilla::mapping
