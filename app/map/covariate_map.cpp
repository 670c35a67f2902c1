#include "app/map/covariate_map.hpp"

#include <algorithm>
#include <functional>

#include "core/land/terrain.hpp"
#include "core/point_index.hpp"
#include "drivers/gis/outlines/read_water.hpp"

namespace flotilla::mapping {
namespace {

/// One covariate at a place, given the nearest row of the grid, if there is a grid.
using Layer = std::function<double(Point, const SampleRows::Row*)>;

constexpr std::size_t kMaxCovariates = 32;

/// Depth stays the last.
void add_covariate(const Raster& band, bool has_depth, Survey& survey) {
  const auto insert = [&](auto& list, auto item) {
    list.insert(list.end() - (has_depth ? 1 : 0), std::move(item));
  };
  insert(survey.samples.covariate_names, band.name);
  for (SampleRows* table : {&survey.samples, survey.points ? &survey.points->rows : nullptr}) {
    if (table == nullptr) continue;
    for (SampleRows::Row& row : table->rows)
      insert(row.covariates, cell_value(band, row.sample.position));
  }
}

Result<std::vector<Layer>> layers_of(const Survey& survey) {
  const std::vector<std::string>& names = survey.samples.covariate_names;
  std::vector<Layer> layers(names.size());
  const auto layer_named = [&](const std::string& name) -> Layer& {
    return layers[std::ranges::find(names, name) - names.begin()];
  };
  for (const Raster& band : survey.rasters) {
    layer_named(band.name) = [&band](Point position, const SampleRows::Row*) {
      return cell_value(band, position);
    };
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

Result<> read_rasters(const MapRequest& request, Survey& survey) {
  const std::vector<std::string>& names = survey.samples.covariate_names;
  const std::vector<std::string> columns = names;
  for (const std::string& raster : request.rasters) {
    std::error_code ignored;
    const std::size_t equals =
        std::filesystem::exists(raster, ignored) ? std::string::npos : raster.find('=');
    const bool named = equals != std::string::npos;
    const std::filesystem::path file = named ? raster.substr(equals + 1) : raster;
    const std::string name = named ? raster.substr(0, equals) : file.filename().string();
    std::vector<Raster> bands =
        FLOTILLA_TRY(read_bands(file, survey.area->spec(), request.samples.format.crs));
    const bool is_column = std::ranges::count(columns, name) > 0;
    const std::size_t room =
        is_column ? 1 : kMaxCovariates - std::min(names.size(), kMaxCovariates);
    if (bands.size() > room) {
      return invalid(
          "{}: has {} bands, and {} can be used; take some out, as with gdal_translate -b",
          file.string(), bands.size(), room);
    }
    for (Raster& band : bands) {
      band.name = bands.size() == 1 ? name : name + ":" + band.name;
      if (!is_column && std::ranges::count(names, band.name) > 0)
        return invalid("two rasters are called '{}'; name each, as in --raster june=FILE", name);
      if (!is_column) add_covariate(band, request.has_depth(), survey);
      survey.rasters.push_back(std::move(band));
    }
  }
  return {};
}

Result<std::optional<CovariateCells>> covariate_cells(const MapRequest& request,
                                                      const Survey& survey) {
  const bool needs_layers = survey.samples.covariate_names.size() > (request.has_depth() ? 1 : 0);
  if (needs_layers && !survey.grid && request.rasters.empty()) return std::nullopt;
  const std::vector<Layer> layers = FLOTILLA_TRY(layers_of(survey));
  const PointIndex grid_points(survey.grid ? positions_of(survey.grid->rows) : Path{});
  // Half a diagonal covers the grid's own cells; a stated area is filled up to its edge.
  const double reach_m = survey.grid_spacing_m * (request.area.empty() ? 0.75 : 2);
  CovariateCells result;
  for (const std::uint32_t cell : survey.area->water_cells()) {
    const Point centre = survey.area->grid().centre(cell);
    const auto nearest = grid_points.nearest_within(centre, reach_m);
    if (survey.grid && !nearest) continue;
    const SampleRows::Row* row = nearest ? &survey.grid->rows.rows[nearest.index] : nullptr;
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
  const Prediction prediction = model.predict(cells.inputs.view());
  for (std::size_t i = 0; i < cells.cells.size(); ++i) {
    bands[0].values[cells.cells[i]] = static_cast<float>(prediction.mean[i]);
    bands[1].values[cells.cells[i]] = static_cast<float>(prediction.sd[i]);
  }
  return bands;
}

}  // namespace flotilla::mapping
