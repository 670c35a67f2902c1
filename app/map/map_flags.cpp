#include "app/map/map_flags.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace flotilla::mapping {
namespace {

/// The flag's text, which must be one of `choices`; empty if it was not given.
Result<std::string> one_of(const Arguments& arguments, const std::string& flag,
                           const std::vector<std::string>& choices) {
  std::string text = arguments.text(flag);
  if (!arguments.has(flag) || std::ranges::count(choices, text) > 0) return text;
  return invalid("{} is '{}'; use one of: {}", flag, text, fmt::join(choices, " "));
}

/// The value that the flag's text stands for; none if it was not given.
template <class Value, std::size_t count>
Result<std::optional<Value>> named(const Arguments& arguments, const std::string& flag,
                                   const std::pair<const char*, Value> (&values)[count]) {
  std::vector<std::string> names;
  for (const auto& [name, value] : values) {
    if (arguments.text(flag) == name) return value;
    names.emplace_back(name);
  }
  FLOTILLA_TRY(one_of(arguments, flag, names));
  return std::nullopt;
}

constexpr std::pair<const char*, DateOrder> kDateOrders[] = {{"dmy", DateOrder::kDayFirst},
                                                             {"mdy", DateOrder::kMonthFirst}};

Result<TableFormat> table_format(const Arguments& arguments) {
  TableFormat format{.encoding = arguments.text("--encoding"), .crs = arguments.text("--crs")};
  const std::string separator =
      FLOTILLA_TRY(one_of(arguments, "--separator", {",", ";", "|", "tab", "space"}));
  format.separator = separator == "tab" ? '\t' : separator == "space" ? ' ' : separator[0];
  if (arguments.has("--header-line"))
    format.header_line = FLOTILLA_TRY(arguments.integer("--header-line", 0, 0, 1'000'000));
  return format;
}

Result<SampleFile> sample_file(const Arguments& arguments) {
  SampleFile file{
      .path = arguments.text("SAMPLES"),
      .values = arguments.list("--value"),
      .covariates = arguments.list("--covariates"),
      .time = arguments.text("--time"),
      .position = {arguments.text("--x"), arguments.text("--y"),
                   FLOTILLA_TRY(named(arguments, "--degrees", kDegreeForms))},
      .format = FLOTILLA_TRY(table_format(arguments)),
      .date_order = FLOTILLA_TRY(named(arguments, "--date-order", kDateOrders)),
      .track = arguments.text("--track"),
      .log_time = arguments.text("--log-time"),
      .track_time = arguments.text("--track-time"),
      .track_offset_s = FLOTILLA_TRY(arguments.number("--track-offset-s", 0, -1e10, 1e10))};
  file.decimal_mark =
      FLOTILLA_TRY(decimal_mark_named(arguments.text("--decimal"), file.format.settings));
  for (const std::string& text : arguments.list("--nodata")) {
    file.nodata.push_back(FLOTILLA_TRY(in_context("--nodata", parse_number(text))));
  }
  file.where = arguments.list("--where");
  file.keep_all = arguments.has("--keep-all");
  return file;
}

Result<ValidationOptions> validation_options(const Arguments& arguments) {
  ValidationOptions options{.seed = static_cast<std::uint64_t>(
                                FLOTILLA_TRY(arguments.integer("--seed", 1, 0, INT32_MAX)))};
  const std::string folds = FLOTILLA_TRY(one_of(arguments, "--folds", {"random", "blocks"}));
  if (!folds.empty()) options.blocks = folds == "blocks";
  const std::string text = arguments.text("--cv", "5");
  if (text == "none" || text == "0") return ValidationOptions{.folds = 0};
  const std::size_t by = text.find_first_of("xX");
  const auto whole = [](std::string_view digits, int least) {
    const double number = parse_number(digits).value_or(0);
    return number >= least && number <= 1000 && number == std::floor(number)
               ? static_cast<int>(number)
               : -1;
  };
  options.folds = whole(text.substr(0, by), 2);
  if (by != std::string::npos) options.repeats = whole(text.substr(by + 1), 1);
  if (options.folds < 0 || options.repeats < 0) {
    return invalid("--cv is '{}'; give 2 to 1000 folds and 1 to 1000 repeats, as in 5x10, or none",
                   text);
  }
  return options;
}

Result<Choice> model_choice(const Arguments& arguments) {
  Choice choice{arguments.text("--model", "default")};
  if (arguments.has("--time")) choice.options["time"] = "true";
  constexpr std::string_view kSection = "model.";
  for (const std::string& setting : arguments.list("--set")) {
    const std::size_t equals = setting.find('=');
    if (!setting.starts_with(kSection) || equals == std::string::npos) {
      return invalid(
          "--set '{}' is not of the form model.KEY=VALUE; the map itself has flags such as "
          "--cell-m and --crs",
          setting);
    }
    choice.options[setting.substr(kSection.size(), equals - kSection.size())] =
        setting.substr(equals + 1);
  }
  return choice;
}

Result<std::vector<NumberFor>> numbers_for(const Arguments& arguments, const std::string& flag) {
  std::vector<NumberFor> numbers;
  for (const std::string& text : arguments.list(flag)) {
    const std::size_t equals = text.rfind('=');
    const bool named = equals != std::string::npos;
    const double number =
        FLOTILLA_TRY(in_context(flag, parse_number(named ? text.substr(equals + 1) : text)));
    numbers.push_back({named ? text.substr(0, equals) : "", number});
  }
  return numbers;
}

Result<> check_companions(const Arguments& arguments) {
  const std::pair<const char*, const char*> needs[] = {
      {"--at-time", "--time"},     {"--at-depth", "--depth"},       {"--grid", "--covariates"},
      {"--track-time", "--track"}, {"--track-offset-s", "--track"}, {"--area-crs", "--area"},
      {"--value", "--out"}};
  for (const auto& [flag, companion] : needs) {
    if (arguments.has(flag) && !arguments.has(companion))
      return invalid("{} needs {}", flag, companion);
  }
  return {};
}

}  // namespace

std::vector<Flag> map_flags() {
  // clang-format off
  return {
      {"SAMPLES", "FILE", "A text table, workbook, GIS or NetCDF file, or a boat's or instrument's log", true},
      {"--value", "COL", "A column to map, by name or number; several as A,B. Leave it out to list them", false, true},
      {"--out", "DIR", "The folder for the results; needed with --value"},
      {"--x", "COL", "Longitude or easting (default: found by name)"},
      {"--y", "COL", "Latitude or northing (default: found by name)"},
      {"--crs", "CRS", "The positions' system, such as EPSG:28992, or local (default: WGS84)"},
      {"--area", "FILE", "The outline to map (default: the samples' neighbourhood)"},
      {"--area-crs", "CRS", "The system of an --area that names none (default: --crs)"},
      {"--cell-m", "M", "The map's cell size (default: to suit the area)"},
      {"--where", "TEST", "Use only rows that pass, such as 'depth<1' or 'site=North'", false, true},
      {"--keep-all", "", "Keep readings that seem not to belong, and merge surveys months apart"},
      {"--no-screening", "", "Neither flag stuck or spiking sensors, nor correct offsets, drift and lag"},
      {"--sensor", "COL", "Says which boat or instrument took each row (default: found by name)"},
      {"--lowest", "[COL=]V", "The map holds nothing lower (default: 0 if no reading is negative)", false, true},
      {"--highest", "[COL=]V", "The map holds nothing higher", false, true},
      {"--shore-value", "[COL=]V", "The value at the edge of --area, such as a depth of 0", false, true},
      {"--cv", "KxN", "Cross-validate with K folds N times, or none (default: 5x10 to 5x1)"},
      {"--folds", "KIND", "random or blocks (default: blocks along a track)"},
      {"--seed", "N", "For drawing the folds (default: 1)"},
      {"--predict", "FILE", "A table of points to predict at"},
      {"--covariates", "A,B", "Columns that the model may use beside position", false, true},
      {"--grid", "FILE", "A table of points with the covariates, for mapping with them"},
      {"--raster", "[COL=]FILE", "An image or older map that the model may use, or the raster of a covariate", false, true},
      {"--points-crs", "CRS", "The system of --predict and --grid (default: --crs)"},
      {"--time", "COL", "Let the values change with this time column, or DATE,TIME"},
      {"--at-time", "TIME", "The time to map (default: the latest sample's)"},
      {"--depth", "COL", "Let the values change with this depth column"},
      {"--at-depth", "D", "The depth to map (default: the samples' median)"},
      {"--model", "NAME", "default or thesis"},
      {"--set", "model.KEY=VALUE", "An option of the model", false, true},
      {"--track", "FILE", "A GPS log to take the positions from, by time"},
      {"--log-time", "COL", "The samples' time, to place them by (default: found by content)"},
      {"--track-time", "COL", "The track's time (default: found by content)"},
      {"--track-offset-s", "S", "Seconds to add to the track's times"},
      {"--degrees", "FORM", "plain, e7, e6 or nmea, where the file leaves it open"},
      {"--decimal", "MARK", "point or comma, where the file leaves it open"},
      {"--date-order", "ORDER", "dmy or mdy, where the file leaves it open"},
      {"--separator", "CHAR", "One of , ; | tab space (default: worked out)"},
      {"--header-line", "N", "The line of column names, or 0 for none (default: worked out)"},
      {"--encoding", "NAME", "Such as windows-1252 (default: UTF-8, or as the file is marked)"},
      {"--nodata", "VALUE", "A number that means no reading, besides -999 and -9999", false, true}};
  // clang-format on
}

Result<MapRequest> read_request(const Arguments& arguments) {
  FLOTILLA_TRY(check_companions(arguments));
  MapRequest request;
  request.samples = FLOTILLA_TRY(sample_file(arguments));
  request.out = arguments.text("--out");
  request.area = arguments.text("--area");
  request.area_crs = arguments.text("--area-crs", arguments.text("--crs"));
  request.cell_m = FLOTILLA_TRY(arguments.number("--cell-m", 0, 0.001, 1e5));
  request.model = FLOTILLA_TRY(model_choice(arguments));
  request.validation = FLOTILLA_TRY(validation_options(arguments));
  request.lowest = FLOTILLA_TRY(numbers_for(arguments, "--lowest"));
  request.highest = FLOTILLA_TRY(numbers_for(arguments, "--highest"));
  request.shore_value = FLOTILLA_TRY(numbers_for(arguments, "--shore-value"));
  request.screening = !arguments.has("--no-screening") && !request.samples.keep_all;
  request.sensor = arguments.text("--sensor");
  request.depth = arguments.text("--depth");
  if (arguments.has("--at-depth"))
    request.at_depth = FLOTILLA_TRY(arguments.number("--at-depth", 0, -1e6, 1e6));
  request.at_time = arguments.text("--at-time");
  request.predict = arguments.text("--predict");
  request.grid = arguments.text("--grid");
  request.points_crs = arguments.text("--points-crs", arguments.text("--crs"));
  request.rasters = arguments.list("--raster");
  return request;
}

}  // namespace flotilla::mapping
