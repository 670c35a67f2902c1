#include "app/config/mission_flags.hpp"

#include <fmt/format.h>

#include <numeric>

#include "app/shell/settings.hpp"
#include "messages/mission/planner_command.hpp"

namespace flotilla {
namespace {

/// A flag that is short for one mission key.
struct Shorthand {
  const char* flag;
  const char* value;
  const char* key;
  const char* help;
};

constexpr Shorthand kShorthands[] = {
    {"--map", "FILE", "map.file",
     "The water: GeoJSON, KML, GeoPackage, shapefile, GeoTIFF, PNG or .plan"},
    {"--lake", "NAME", "map.lake", "One lake from a map of several, by its name or id"},
    {"--truth", "RASTER", "truth.file", "The simulated field, one parameter a band"},
    {"--boats", "N", "fleet.boats", "How many simulated boats"},
    {"--planner", "NAME", "planner", "See `flotilla planners`"},
    {"--seed", "N", "seed", "Of the fields, noise, starts and plans"},
    {"--range-m", "M", "fleet.range_m",
     "Each boat's distance budget (default: suits the water's area and length)"},
    {"--max-samples", "N", "max_samples", "The most stops, for the whole fleet"},
    {"--threshold", "VALUE", "threshold", "A level of interest, for planners that seek one"},
};

Result<> read_mission_file(const std::filesystem::path& file, pb::Mission& mission) {
  Result<> outcome = read_settings(file, mission);
  if (outcome || file.extension() == ".toml") return outcome;
  return invalid(
      "{}\nThat argument is for a mission file, in TOML. Give a lake's outline as --map FILE, and "
      "samples to `flotilla map`",
      outcome.error().message);
}

}  // namespace

std::vector<Flag> mission_flags() {
  std::vector<Flag> flags = {{"MISSION", "FILE", "A TOML mission file; flags override it"}};
  for (const Shorthand& shorthand : kShorthands)
    flags.push_back({shorthand.flag, shorthand.value, shorthand.help});
  flags.push_back({"--no-return", "", "Boats stop where their budget ends"});
  flags.push_back(
      {.name = "--set", .value = "KEY=VALUE", .help = "Any mission key", .repeats = true});
  flags.push_back({"--trust", "", "Let the mission file's planner.command run"});
  return flags;
}

Result<pb::Mission> read_mission(const Arguments& arguments) {
  pb::Mission mission;
  if (arguments.has("MISSION")) FLOTILLA_TRY(read_mission_file(arguments.text("MISSION"), mission));
  const std::optional<std::string> file_command = take_planner_command(mission);
  const std::string file_planner = mission.planner().name();
  for (const Shorthand& shorthand : kShorthands) {
    if (!arguments.has(shorthand.flag)) continue;
    FLOTILLA_TRY(in_context(shorthand.flag,
                            set_key(shorthand.key, arguments.text(shorthand.flag), mission)));
  }
  if (arguments.has("--no-return")) mission.mutable_fleet()->set_must_return(false);
  for (const std::string& setting : arguments.list("--set")) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) return invalid("--set {}: write it as KEY=VALUE", setting);
    FLOTILLA_TRY(in_context(
        "--set", set_key(setting.substr(0, equals), setting.substr(equals + 1), mission)));
  }
  const bool same_planner = file_planner.empty() || file_planner == mission.planner().name();
  if (!file_command || !same_planner || has_planner_command(mission)) return mission;
  if (!arguments.has("--trust")) {
    return invalid(
        "{} sets planner.command, which would run {:?} with your rights. Pass --trust if you trust "
        "the file",
        arguments.text("MISSION"), *file_command);
  }
  set_planner_command(*file_command, mission);
  return mission;
}

Result<std::vector<std::uint64_t>> parse_seeds(const std::string& text) {
  constexpr double kMostSeeds = 1e7;
  const std::size_t dots = text.find("..");
  const std::string ends[] = {text.substr(0, dots),
                              dots == std::string::npos ? text : text.substr(dots + 2)};
  for (const std::string& end : ends) {
    FLOTILLA_TRY(in_context(
        "--seeds",
        check_value({.type = OptionSpec::Type::kInteger, .min = 0, .max = 0x1p53}, end)));
  }
  const double first = *parse_number(ends[0]);
  const double count = *parse_number(ends[1]) - first + 1;
  if (count < 1 || count > kMostSeeds)
    return invalid("--seeds {}: give A..B, 1 to {:.0f} seeds", text, kMostSeeds);
  std::vector<std::uint64_t> seeds(static_cast<std::size_t>(count));
  std::iota(seeds.begin(), seeds.end(), static_cast<std::uint64_t>(first));
  return seeds;
}

}  // namespace flotilla
