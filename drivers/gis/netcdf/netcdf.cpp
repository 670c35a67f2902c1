#include "drivers/gis/netcdf/netcdf.hpp"

#include <cpl_string.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <sstream>

#include "core/text.hpp"
#include "drivers/gis/gdal.hpp"

namespace flotilla {
namespace {

using Array = gis::Owned<GDALMDArrayH, GDALMDArrayRelease>;
using Attribute = gis::Owned<GDALAttributeH, GDALAttributeRelease>;
using DataType = gis::Owned<GDALExtendedDataTypeH, GDALExtendedDataTypeRelease>;

std::string text_attribute(GDALMDArrayH array, const char* name) {
  const Attribute attribute(GDALMDArrayGetAttribute(array, name));
  const char* text = attribute ? GDALAttributeReadAsString(attribute.get()) : nullptr;
  return text != nullptr ? text : "";
}

/// Empty if it is absent, or is text.
std::vector<double> number_attribute(GDALMDArrayH array, const char* name) {
  const Attribute attribute(GDALMDArrayGetAttribute(array, name));
  if (!attribute || GDALExtendedDataTypeGetClass(
                        DataType(GDALAttributeGetDataType(attribute.get())).get()) != GEDTC_NUMERIC)
    return {};
  std::size_t count = 0;
  const gis::Owned<double*, VSIFree> numbers(
      GDALAttributeReadAsDoubleArray(attribute.get(), &count));
  return {numbers.get(), numbers.get() + (numbers ? count : 0)};
}

std::optional<NetCdfFile::Variable> describe(GDALMDArrayH array) {
  const DataType type(GDALMDArrayGetDataType(array));
  if (GDALExtendedDataTypeGetClass(type.get()) != GEDTC_NUMERIC) return std::nullopt;
  NetCdfFile::Variable variable{GDALMDArrayGetName(array), text_attribute(array, "standard_name"),
                                GDALMDArrayGetUnit(array)};
  int is_packed = 0;
  GDALMDArrayGetScale(array, &is_packed);
  const GDALDataType stored = GDALExtendedDataTypeGetNumericDataType(type.get());
  variable.is_single_precision =
      stored == GDT_Float32 || (is_packed != 0 && GDALGetDataTypeSizeBytes(stored) <= 2);
  // GDAL may give a signed byte as two.
  variable.least_bytes = stored == GDT_Int16 ? 1 : GDALGetDataTypeSizeBytes(stored);
  std::size_t count = 0;
  GDALDimensionH* dimensions = GDALMDArrayGetDimensions(array, &count);
  double size = 1;
  for (GDALDimensionH dimension : std::span(dimensions, count)) {
    variable.dimensions.push_back({GDALDimensionGetFullName(dimension),
                                   static_cast<std::size_t>(GDALDimensionGetSize(dimension))});
    size *= static_cast<double>(variable.dimensions.back().size);
  }
  GDALReleaseDimensions(dimensions, count);
  constexpr double kFarTooMany = 1e15;
  variable.size = static_cast<std::size_t>(std::min(size, kFarTooMany));
  return variable.size > 0 ? std::optional(variable) : std::nullopt;
}

void unpack(GDALMDArrayH array, std::span<double> values) {
  std::vector<double> fills = number_attribute(array, "missing_value");
  int has = 0;
  const double fill = GDALMDArrayGetNoDataValueAsDouble(array, &has);
  if (has != 0) fills.push_back(fill);
  const double stated_scale = GDALMDArrayGetScale(array, &has);
  const double scale = has != 0 ? stated_scale : 1;
  const double stated_offset = GDALMDArrayGetOffset(array, &has);
  const double offset = has != 0 ? stated_offset : 0;
  std::vector<double> range = number_attribute(array, "valid_range");
  if (range.size() != 2) range = {-INFINITY, INFINITY};
  for (const double least : number_attribute(array, "valid_min")) range[0] = least;
  for (const double most : number_attribute(array, "valid_max")) range[1] = most;
  constexpr double kLeastDefaultFill = 9.9e36;
  for (double& value : values) {
    const bool is_valid = value >= range[0] && value <= range[1] && value < kLeastDefaultFill &&
                          std::ranges::count(fills, value) == 0;
    value = is_valid ? value * scale + offset : NAN;
  }
}

}  // namespace

std::optional<CfClock> cf_clock(const std::string& units) {
  const std::string text = lower_case(units);
  const std::size_t since = text.find(" since ");
  if (since == std::string::npos) return std::nullopt;
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"nano", 1e-9}, {"micro", 1e-6}, {"milli", 1e-3}, {"ms", 1e-3},
      {"s", 1},       {"min", 60},     {"h", 3600},     {"d", 86'400}};
  const auto* unit = std::ranges::find_if(
      kUnits, [&](const auto& entry) { return text.starts_with(entry.first); });
  if (unit == std::end(kUnits)) return std::nullopt;

  // As in "1950-1-1 0:0:0 -6:00" or "1970-01-01T00:00:00Z"; all after the date may be left out.
  std::istringstream stream(text.substr(text.find(' ', since + 1)));
  int year = 0;
  int month = 0;
  int day = 0;
  char mark = 0;
  if (!(stream >> year >> mark >> month >> mark >> day) || std::abs(year) > 9999 || month < 1 ||
      month > 12 || day < 1 || day > 31)
    return std::nullopt;
  const auto clock_s = [&] {
    double total_s = 0;
    for (const double part_s : {3600, 60, 1}) {
      double part = 0;
      if (stream >> part) total_s += part * part_s;
      if (stream.peek() != ':') break;
      stream.ignore();
    }
    return total_s;
  };
  if (stream.peek() == 't') stream.ignore();
  double zero_s =
      86'400.0 * static_cast<double>(std::chrono::sys_days(std::chrono::year(year) / month / day)
                                         .time_since_epoch()
                                         .count()) +
      clock_s();
  if (stream >> mark && (mark == '+' || mark == '-')) {
    const double zone_s = clock_s();
    // A zone with no colon is HHMM.
    const double hhmm = zone_s / 3600;
    zero_s -= (mark == '-' ? -1 : 1) *
              (hhmm >= 100 ? std::floor(hhmm / 100) * 3600 + std::fmod(hhmm, 100) * 60 : zone_s);
  }
  return CfClock{zero_s, unit->second};
}

struct NetCdfFile::Handles {
  gis::Dataset dataset;
  gis::Owned<GDALGroupH, GDALGroupRelease> root;
};

Result<NetCdfFile> NetCdfFile::open(const std::filesystem::path& file) {
  gis::Session session;
  auto handles = std::make_shared<Handles>();
  const char* const drivers[] = {"netCDF", nullptr};
  // The prefix makes GDAL take a NetCDF-4 file as such, whatever its extension.
  for (const std::string prefix : {"", "NETCDF:"}) {
    if (handles->dataset) break;
    handles->dataset.reset(GDALOpenEx((prefix + std::filesystem::absolute(file).string()).c_str(),
                                      GDAL_OF_MULTIDIM_RASTER | GDAL_OF_READONLY, drivers, nullptr,
                                      nullptr));
  }
  if (handles->dataset) handles->root.reset(GDALDatasetGetRootGroup(handles->dataset.get()));
  if (!handles->root)
    return invalid(
        "begins as a NetCDF or HDF5 file does, but cannot be read as NetCDF; is it cut short?");
  NetCdfFile result;
  const char* const all[] = {"SHOW_ALL=YES", nullptr};
  const CPLStringList names(GDALGroupGetMDArrayNames(handles->root.get(), all));
  for (int i = 0; i < names.size(); ++i) {
    const Array array(GDALGroupOpenMDArray(handles->root.get(), names[i], nullptr));
    if (auto variable = array ? describe(array.get()) : std::nullopt)
      result.variables_.push_back(std::move(*variable));
  }
  result.handles_ = std::move(handles);
  return result;
}

Result<std::vector<double>> NetCdfFile::read(const Variable& variable) const {
  const gis::Session session;
  const Array array(GDALGroupOpenMDArray(handles_->root.get(), variable.name.c_str(), nullptr));
  // One more than there are dimensions, so that a scalar's are not null.
  const std::vector<GUInt64> start(variable.dimensions.size() + 1);
  std::vector<std::size_t> counts;
  counts.reserve(start.size());
  for (const Dimension& dimension : variable.dimensions) counts.push_back(dimension.size);
  counts.push_back(1);
  std::vector<double> values(variable.size);
  const DataType type(GDALExtendedDataTypeCreate(GDT_Float64));
  if (!array ||
      GDALMDArrayRead(array.get(), start.data(), counts.data(), nullptr, nullptr, type.get(),
                      values.data(), values.data(), values.size() * sizeof(double)) == 0) {
    return invalid("its variable '{}' cannot be read: {}", variable.name, session.error());
  }
  unpack(array.get(), values);
  return values;
}

}  // namespace flotilla
