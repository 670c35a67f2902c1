#include "drivers/gis/netcdf/netcdf_grid.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <gdal_utils.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "drivers/gis/netcdf/netcdf.hpp"

namespace flotilla::gis {
namespace {

constexpr double kMaxCells = 150e6;

std::string metadata(GDALMajorObjectH object, const std::string& key,
                     const char* domain = nullptr) {
  const char* value = CSLFetchNameValue(GDALGetMetadata(object, domain), key.c_str());
  return value != nullptr ? value : "";
}

/// One variable. GDAL gives it a band for each time and level.
struct Variable {
  Dataset source;
  Dataset regridded = nullptr;  ///< If its cells have longitudes and latitudes of their own.

  [[nodiscard]] GDALRasterBandH band(int number) const {
    return GDALGetRasterBand(source.get(), number);
  }
  [[nodiscard]] GDALDatasetH grid() const { return regridded ? regridded.get() : source.get(); }
  [[nodiscard]] std::string name() const { return metadata(band(1), "NETCDF_VARNAME"); }

  /// Coordinates, masks and flags are on the grid too.
  [[nodiscard]] bool is_field() const {
    const std::string units = metadata(band(1), "units");
    return !units.starts_with("degrees_north") && !units.starts_with("degrees_east") &&
           metadata(band(1), "flag_meanings").empty() &&
           lower_case(name()).find("mask") == std::string::npos;
  }
};

bool has_degree_axes(GDALDatasetH dataset) {
  for (CSLConstList item = GDALGetMetadata(dataset, nullptr); item != nullptr && *item != nullptr;
       ++item) {
    const std::string text = lower_case(*item);
    if (text.find("#units=degree") != std::string::npos &&
        (text.ends_with("north") || text.ends_with("_n")))
      return true;
    if (text.ends_with("#standard_name=latitude")) return true;
  }
  return false;
}

Dataset regrid(GDALDatasetH curvilinear) {
  CPLStringList words(
      CSLTokenizeString("-of VRT -geoloc -t_srs EPSG:4326 -ot Float32 -dstnodata nan"));
  const Owned<GDALWarpAppOptions*, GDALWarpAppOptionsFree> options(
      GDALWarpAppOptionsNew(words.List(), nullptr));
  return Dataset(GDALWarp("", nullptr, 1, &curvilinear, options.get(), nullptr));
}

/// Those on the grid of the first that has one.
std::vector<Variable> gridded_variables(Dataset file) {
  std::vector<Dataset> parts;
  for (int number = 1;; ++number) {
    const std::string name =
        metadata(file.get(), fmt::format("SUBDATASET_{}_NAME", number), "SUBDATASETS");
    if (name.empty()) break;
    parts.emplace_back(
        GDALOpenEx(name.c_str(), GDAL_OF_RASTER | GDAL_OF_READONLY, nullptr, nullptr, nullptr));
  }
  if (parts.empty()) parts.push_back(std::move(file));
  std::vector<Variable> fields;
  const auto layout = [](GDALDatasetH grid) {
    return std::tuple(placement(grid, 1).value_or(GeoTransform{}), GDALGetRasterXSize(grid),
                      GDALGetRasterYSize(grid));
  };
  for (Dataset& part : parts) {
    if (!part || GDALGetRasterCount(part.get()) == 0) continue;
    Variable field{std::move(part)};
    if (!field.is_field()) continue;
    if (!is_placed(field.grid()) && GDALGetMetadata(field.grid(), "GEOLOCATION") != nullptr)
      field.regridded = regrid(field.grid());
    const bool fits = fields.empty() ? is_placed(field.grid()) || parts.size() == 1
                                     : layout(field.grid()) == layout(fields[0].grid());
    if (fits) fields.push_back(std::move(field));
  }
  return fields;
}

struct Layer {
  const Variable* variable;
  int band;
  double time_s = NAN;
  double depth = 0;  ///< The sizes of its other coordinates, summed.
};

/// The variable at each of its times, in the file's order.
std::vector<Layer> surface_layers(const Variable& variable) {
  constexpr std::string_view kPrefix = "NETCDF_DIM_";
  std::vector<Layer> layers;
  for (int number = 1; number <= GDALGetRasterCount(variable.source.get()); ++number) {
    Layer& layer = layers.emplace_back(Layer{&variable, number});
    for (CSLConstList item = GDALGetMetadata(variable.band(number), nullptr);
         item != nullptr && *item != nullptr; ++item) {
      const std::string_view text = *item;
      const std::size_t equals = text.find('=');
      if (!text.starts_with(kPrefix) || equals == std::string_view::npos) continue;
      const std::string dimension(text.substr(kPrefix.size(), equals - kPrefix.size()));
      const double value = CPLAtof(*item + equals + 1);
      if (const auto clock = cf_clock(metadata(variable.source.get(), dimension + "#units"))) {
        layer.time_s = clock->seconds(value);
      } else if (lower_case(dimension) != "time") {
        layer.depth += std::abs(value);
      }
    }
  }
  const double shallowest = std::ranges::min(layers, {}, &Layer::depth).depth;
  std::erase_if(layers, [&](const Layer& layer) { return layer.depth > shallowest; });
  return layers;
}

Result<std::vector<Layer>> choose_layers(std::span<const Variable> fields,
                                         const BandChoice& choice) {
  std::vector<Layer> layers;
  std::vector<std::string> names;
  for (const Variable& field : fields) {
    if (choice.over_time && (fields.size() == 1 || field.name() == choice.variable))
      return surface_layers(field);
    layers.push_back(surface_layers(field)[0]);
    names.push_back(field.name());
  }
  if (!choice.over_time) return layers;
  const Variable& longest = *std::ranges::max_element(
      fields, {}, [](const Variable& field) { return surface_layers(field).size(); });
  return invalid(
      "has the variables {}; to follow one over time, name it, as in --set "
      "'parameters=[{{name=\"{}\"}}]'",
      fmt::join(names, ", "), longest.name());
}

/// Unpacked, and NaN where there is no data.
Result<> copy_layer(const Layer& layer, GDALRasterBandH target) {
  GDALRasterBandH packed = layer.variable->band(layer.band);
  GDALRasterBandH source = GDALGetRasterBand(layer.variable->grid(), layer.band);
  const int columns = GDALGetRasterBandXSize(source);
  const int rows = GDALGetRasterBandYSize(source);
  std::vector<float> values(static_cast<std::size_t>(columns) * rows);
  std::vector<std::uint8_t> valid(values.size());
  const auto transfer = [&](GDALRasterBandH band, GDALRWFlag way, void* data, GDALDataType type) {
    return GDALRasterIO(band, way, 0, 0, columns, rows, data, columns, rows, type, 0, 0) == CE_None;
  };
  bool is_copied = transfer(source, GF_Read, values.data(), GDT_Float32) &&
                   transfer(GDALGetMaskBand(source), GF_Read, valid.data(), GDT_Byte);
  const double scale = GDALGetRasterScale(packed, nullptr);
  const double offset = GDALGetRasterOffset(packed, nullptr);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = valid[i] != 0 ? static_cast<float>(values[i] * scale + offset) : NAN;
  is_copied = is_copied && transfer(target, GF_Write, values.data(), GDT_Float32);
  if (!is_copied)
    return invalid("its variable '{}' cannot be read: {}", layer.variable->name(),
                   CPLGetLastErrorMsg());
  GDALSetRasterNoDataValue(target, NAN);
  GDALSetRasterUnitType(target, GDALGetRasterUnitType(packed));
  return {};
}

Result<Dataset> stack(std::span<const Layer> layers, bool over_time) {
  GDALDatasetH grid = layers[0].variable->grid();
  const int columns = GDALGetRasterXSize(grid);
  const int rows = GDALGetRasterYSize(grid);
  if (static_cast<double>(layers.size()) * columns * rows > kMaxCells) {
    return invalid(
        "has {} grids of {} by {} cells; the limit is {:.0f} million cells, so cut out the water "
        "first",
        layers.size(), columns, rows, kMaxCells / 1e6);
  }
  Dataset stacked(GDALCreate(GDALGetDriverByName("MEM"), "", columns, rows,
                             static_cast<int>(layers.size()), GDT_Float32, nullptr));
  if (!stacked) return failed("cannot be held in memory: {}", CPLGetLastErrorMsg());
  GeoTransform place{};
  if (GDALGetGeoTransform(grid, place.data()) == CE_None)
    GDALSetGeoTransform(stacked.get(), place.data());
  Crs crs = copy_crs(GDALGetSpatialRef(grid));
  // A projected grid may list its cells' latitudes too, but its own corner is not in degrees.
  const bool may_be_degrees = std::abs(place[0]) <= 360 && std::abs(place[3]) <= 91;
  if (!crs && may_be_degrees && has_degree_axes(grid)) crs = wgs84();
  GDALSetSpatialRef(stacked.get(), crs.get());
  int number = 0;
  for (const Layer& layer : layers) {
    GDALRasterBandH band = GDALGetRasterBand(stacked.get(), ++number);
    FLOTILLA_TRY(copy_layer(layer, band));
    constexpr double kLatestTimeS = 1e11;
    const bool is_dated = over_time && std::abs(layer.time_s) < kLatestTimeS;
    const std::string name =
        is_dated ? fmt::format("{:%FT%T}",
                               fmt::gmtime(static_cast<std::time_t>(std::round(layer.time_s))))
                 : layer.variable->name();
    GDALSetDescription(band, name.c_str());
  }
  return stacked;
}

}  // namespace

Result<Dataset> open_grid(Session& session, const std::filesystem::path& file, unsigned kinds,
                          const BandChoice& choice) {
  Dataset dataset = FLOTILLA_TRY(session.open(file, kinds));
  const bool is_netcdf =
      EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(dataset.get())), "netCDF");
  const bool has_grids = GDALGetRasterCount(dataset.get()) > 0 ||
                         GDALGetMetadata(dataset.get(), "SUBDATASETS") != nullptr;
  if (!is_netcdf || !has_grids) return dataset;
  const Session opening_variables;  // Those that are no grid draw errors, which do not count.
  const std::vector<Variable> fields = gridded_variables(std::move(dataset));
  if (fields.empty())
    return invalid("is a NetCDF file with no variable on a grid whose coordinates are known");
  return stack(FLOTILLA_TRY(choose_layers(fields, choice)), choice.over_time);
}

}  // namespace flotilla::gis
