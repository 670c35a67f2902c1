// NetCDF under the CF conventions: trajectories, profiles, stations and grids. There is a row for
// each element of the variable to map, and a column for each variable on the same dimensions or
// fewer.
#include "drivers/gis/netcdf/netcdf.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/text.hpp"
#include "drivers/table/formats/format.hpp"
#include "drivers/table/names.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

using Variable = NetCdfFile::Variable;

/// Past this, only the variables that were asked for are loaded.
constexpr std::size_t kMaxCellsOfAll = 10'000'000;

bool lies_within(const Variable& part, const Variable& whole) {
  return std::ranges::all_of(part.dimensions, [&](const NetCdfFile::Dimension& dimension) {
    return std::ranges::count(whole.dimensions, dimension) > 0;
  });
}

/// How surely the variable is that coordinate: CF's standard name and units count for more than a
/// name.
int evidence_for(Axis axis, const Variable& variable) {
  const bool is_longitude = axis == Axis::kLongitude;
  const bool has_units = variable.units.starts_with("degree") &&
                         variable.units.find(is_longitude ? "east" : "north") != std::string::npos;
  return (variable.standard_name == (is_longitude ? "longitude" : "latitude") ? 2 : 0) +
         (has_units ? 2 : 0) + (axis_named(variable.name) == axis ? 1 : 0);
}

int evidence_for_time(const Variable& variable) {
  if (!cf_clock(variable.units)) return 0;
  return 1 + (variable.standard_name == "time" ? 1 : 0) + (variable.name == "time" ? 1 : 0);
}

/// Of the variables on the dimensions of `rows`, the one with most elements for which there is
/// evidence.
template <class Evidence>
const Variable* likeliest(std::span<const Variable> variables, const Variable& rows,
                          const Evidence& evidence) {
  const auto rank = [&](const Variable& variable) {
    const int sureness = lies_within(variable, rows) ? evidence(variable) : 0;
    return std::pair(sureness > 0 ? variable.size : 0, sureness);
  };
  const Variable& best = *std::ranges::max_element(variables, {}, rank);
  return rank(best).second > 0 ? &best : nullptr;
}

const Variable* coordinate(std::span<const Variable> variables, const Variable& rows, Axis axis) {
  return likeliest(variables, rows,
                   [&](const Variable& variable) { return evidence_for(axis, variable); });
}

std::string column_name(const Variable& variable) {
  if (cf_clock(variable.units)) return variable.name + " (s)";
  const bool has_unit = !variable.units.empty() && variable.units != "1";
  return has_unit ? fmt::format("{} ({})", variable.name, variable.units) : variable.name;
}

NameMatch best_match(const std::vector<std::string>& wanted, const Variable& variable) {
  NameMatch best = NameMatch::kNone;
  for (const std::string& given : wanted) {
    for (const std::string_view part : split(given, ','))
      best = std::min({best, match_name(trimmed(part), variable.name),
                       match_name(trimmed(part), column_name(variable))});
  }
  return best;
}

/// The variable that was asked for, or else the largest that has positions.
const Variable& variable_for_rows(std::span<const Variable> variables, const TableFormat& options) {
  return *std::ranges::max_element(variables, {}, [&](const Variable& variable) {
    return std::tuple(-static_cast<int>(best_match(options.values, variable)),
                      coordinate(variables, variable, Axis::kLatitude) != nullptr, variable.size);
  });
}

/// A variable's value in each row, repeated along the dimensions that it lacks.
class Column {
 public:
  Column(std::vector<double> values, const Variable& variable, const Variable& rows)
      : values_(std::move(values)) {
    for (const NetCdfFile::Dimension& dimension : variable.dimensions) {
      std::size_t stride = 1;
      for (auto later = rows.dimensions.rbegin(); *later != dimension; ++later)
        stride *= later->size;
      steps_.emplace_back(stride, dimension.size);
    }
    const std::optional<CfClock> clock = cf_clock(variable.units);
    for (double& value : values_) {
      if (clock) value = std::round(clock->seconds(value) * 1e3) / 1e3;
      if (!clock && variable.is_single_precision) value = as_written(static_cast<float>(value));
    }
  }

  [[nodiscard]] double at(std::size_t row) const {
    std::size_t index = 0;
    for (const auto& [stride, size] : steps_) index = index * size + row / stride % size;
    return values_[index];
  }

 private:
  std::vector<double> values_;
  std::vector<std::pair<std::size_t, std::size_t>> steps_;
};

bool is_netcdf(const Source& source) {
  const std::string_view head = source.head();
  return head.starts_with("CDF\x01") || head.starts_with("CDF\x02") ||
         head.starts_with("CDF\x05") || head.starts_with("\x89HDF\r\n");
}

Result<Sheet> read_netcdf(Source& source, const TableFormat& options) {
  const NetCdfFile file = FLOTILLA_TRY(NetCdfFile::open(source.path()));
  const std::span<const Variable> variables = file.variables();
  if (variables.empty())
    return invalid("is a NetCDF file with no numbers in its root group; is it cut short?");
  // The library reads past the end of a classic file, which is never compressed, as zeros.
  double least_bytes = 0;
  for (const Variable& variable : variables)
    least_bytes += static_cast<double>(variable.size) * variable.least_bytes;
  std::error_code unknown;
  if (source.head().starts_with("CDF") &&
      least_bytes > static_cast<double>(std::filesystem::file_size(source.path(), unknown)))
    return invalid("is a NetCDF file that is cut short");
  const Variable& rows = variable_for_rows(variables, options);
  if (rows.size > kMaxRows)
    return invalid("{} has over {} million values", excerpt(rows.name), kMaxRows / 1'000'000);
  const Variable* longitude = coordinate(variables, rows, Axis::kLongitude);
  const Variable* latitude = coordinate(variables, rows, Axis::kLatitude);
  const Variable* time = likeliest(variables, rows, evidence_for_time);

  Sheet sheet;
  std::vector<Column> columns;
  std::array<std::size_t, 2> position{};
  const bool loads_all = rows.size * variables.size() <= kMaxCellsOfAll;
  for (const Variable& variable : variables) {
    if (!lies_within(variable, rows)) continue;
    const std::size_t column = sheet.names.size();
    const std::string& name = sheet.names.emplace_back(column_name(variable));
    if (&variable == longitude) position[0] = column;
    if (&variable == latitude) position[1] = column;
    if (&variable == time) sheet.time_column = column;
    const auto asks = [&](const std::string& given) { return may_name(given, name, column); };
    const bool loads = loads_all || &variable == longitude || &variable == latitude ||
                       &variable == time || axis_named(name) ||
                       std::ranges::any_of(options.values, asks) ||
                       std::ranges::any_of(options.others, asks);
    sheet.slots.push_back(loads ? columns.size() : Sheet::kNotLoaded);
    if (loads) columns.emplace_back(FLOTILLA_TRY(file.read(variable)), variable, rows);
  }
  if (longitude != nullptr && latitude != nullptr && longitude != latitude)
    sheet.position_columns = position;
  for (std::size_t row = 0; row < rows.size; ++row) {
    for (const Column& column : columns) sheet.records.add_number(column.at(row));
    sheet.records.end_row(static_cast<int>(row) + 1);
    FLOTILLA_TRY(sheet.records.check_size());
  }
  if (sheet.records.size() == 0) return invalid("holds only fill values");
  return sheet;
}

}  // namespace

const Format kNetCdf{.max_mb = 16'384, .recognises = is_netcdf, .read = read_netcdf};

}  // namespace flotilla::table
