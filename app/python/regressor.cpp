#include "app/python/regressor.hpp"

#include <algorithm>
#include <utility>

#include "core/water/geometry/region.hpp"
#include "core/water/local_frame.hpp"
#include "drivers/gis/outlines/read_water.hpp"
#include "drivers/gis/read_points.hpp"

namespace flotilla::python {
namespace {

constexpr std::string_view kLocal = "local";
constexpr std::string_view kCrsAdvice =
    "X holds longitude and latitude, unless crs is 'local' or a system such as 'EPSG:28992'";

std::vector<double> covariates_of(Regressor::Rows rows) {
  std::vector<double> covariates;
  for (std::size_t i = 0; i < rows.numbers.size(); ++i) {
    if (i % rows.width >= 2) covariates.push_back(rows.numbers[i]);
  }
  return covariates;
}

Box bounds_of_points(const Path& points) {
  Box box = water::kEmptyBox;
  for (const Point point : points) box = water::including(box, point);
  return box;
}

}  // namespace

Result<Regressor> Regressor::fit(const Settings& settings, Rows rows,
                                 std::span<const double> values) {
  Regressor result;
  result.crs_ = settings.crs;
  Path positions = FLOTILLA_TRY(result.positions_of(rows));
  const bool has_shore = !settings.shoreline.empty();
  const auto water = FLOTILLA_TRY(has_shore ? result.place_in_water(settings.shoreline, positions)
                                            : result.place_alone(positions));
  const Choice model = has_shore ? settings.model : without_shoreline(settings.model);
  if (!has_shore && settings.traits.shore_value) return invalid("shore_value needs a shoreline");
  if (!(settings.traits.lowest < settings.traits.highest))
    return invalid("lowest must be below highest");
  const auto fitter = FLOTILLA_TRY(make_model_fitter(model, water));
  const std::vector<double> covariates = covariates_of(rows);
  result.model_ = fitter->fit(
      {.inputs = {positions, {}, covariates}, .values = values, .traits = settings.traits},
      nullptr);
  return result;
}

Result<Prediction> Regressor::predict(Rows rows, bool with_sd) const {
  Path positions = FLOTILLA_TRY(positions_of(rows));
  move_to_frame(positions);
  const std::vector<double> covariates = covariates_of(rows);
  const ModelInputs inputs{positions, {}, covariates};
  return with_sd ? model_->predict(inputs) : Prediction{model_->predict_mean(inputs), {}};
}

Result<Path> Regressor::positions_of(Rows rows) const {
  Path positions;
  for (std::size_t i = 0; i < rows.numbers.size(); i += rows.width)
    positions.push_back({rows.numbers[i], rows.numbers[i + 1]});
  if (crs_ == kLocal) return positions;
  if (!crs_.empty()) FLOTILLA_TRY(in_context("crs", convert_to_wgs84(crs_, positions)));
  const auto stray = std::ranges::find_if_not(
      positions, [](Point place) { return std::abs(place.x) <= 360 && std::abs(place.y) <= 90; });
  if (stray == positions.end()) return positions;
  return invalid("row {} of X is not on Earth; {}", stray - positions.begin(), kCrsAdvice);
}

void Regressor::move_to_frame(Path& positions) const {
  for (Point& place : positions)
    place = origin_ ? to_local(*origin_, {place.x, place.y}) : place - offset_;
}

Result<std::shared_ptr<const WaterMap>> Regressor::place_in_water(const std::string& file,
                                                                  Path& positions) {
  WaterSpec spec = FLOTILLA_TRY(read_water({.map = file, .crs = crs_}));
  if (spec.origin.has_value() == (crs_ == kLocal)) {
    return invalid("{}: {}", file,
                   spec.origin
                       ? "it has a georeference, so X cannot be in local metres"
                       : "it has no georeference, so give X in its metres, and crs='local'");
  }
  origin_ = spec.origin;
  move_to_frame(positions);
  auto water = FLOTILLA_TRY(in_context(file, WaterMap::build(std::move(spec))));
  if (std::ranges::any_of(positions, [&](Point place) { return water->is_water(place); }))
    return water;
  return invalid("no row of X lies on the water of {}; {}", file, kCrsAdvice);
}

/// The model takes only its scale from the water, so a square round the positions serves.
Result<std::shared_ptr<const WaterMap>> Regressor::place_alone(Path& positions) {
  constexpr double kMinWidthM = 1;
  constexpr double kCellsAcross = 500;
  if (crs_ != kLocal) origin_ = LonLat{std::remainder(positions[0].x, 360), positions[0].y};
  offset_ = positions[0];
  move_to_frame(positions);
  const auto [low, high] = bounds_of_points(positions);
  const double width_m = std::max({high.x - low.x, high.y - low.y, kMinWidthM});
  if (!(width_m <= kMaxReachM))
    return invalid("X spreads over more than {} km; {}", kMaxReachM / 1000, kCrsAdvice);
  const Path square = {low, low + Point{width_m, 0}, low + Point{width_m, width_m},
                       low + Point{0, width_m}};
  return WaterMap::build({.water = {{square, {}}},
                          .origin = origin_,
                          .cell_m = width_m / kCellsAcross,
                          .shore_margin_m = width_m / kCellsAcross});
}

}  // namespace flotilla::python
