#include "core/level/settings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace flotilla::level {

double Settings::level_at(std::uint64_t step) const {
  return level + swing * std::sin(static_cast<double>(step) / swing_steps);
}

Point Settings::slot(std::size_t boat, std::size_t boats) const {
  if (boats == 1) return {};
  const double turns = static_cast<double>(boat) / static_cast<double>(boats);
  return unit_vector(2 * std::numbers::pi * turns) * radius_m;
}

std::vector<OptionSpec> controller_options() {
  using enum OptionSpec::Type;
  return {
      {"step_m", kNumber, "", "Between readings; unset, a hundredth of the water's width", 1, 1e4},
      {"radius_m", kNumber, "", "Of the ring on which a team sails; unset, one step", 1, 1e4},
      {.name = "uphill",
       .default_value = "right",
       .help = "The side on which the boats first keep the higher readings",
       .choices = {"right", "left"}},
      {.name = kFilterOption,
       .help = "What estimates the gradient; unset, lstm if the mission has networks",
       .choices = {"lstm", "kalman"}},
      {"level_gain", kNumber, "0.7", "The share of the way to the contour that a step makes up",
       0.01, 1.5},
      {"formation_gain", kNumber, "0.7", "The same for a boat's place in its team", 0.01, 1.5},
      {"bend_deg", kNumber, "6", "How far the Kalman filter expects the gradient to turn in a step",
       0.01, 90},
      {"curvature_steps", kInteger, "15",
       "Over how many steps it learns the contour's curvature; 0 for never", 0, 1e6},
      {"swing", kNumber, "0", "At step k the level is the threshold + swing sin(k / swing_steps)"},
      {"swing_steps", kNumber, "500", "See swing", 1, 1e9},
      {"steps", kInteger, "", "The most readings that a boat takes before it asks again", 1, 1e9}};
}

bool needs_networks(const Options& options) { return options.text(kFilterOption) == "lstm"; }

Settings settings_from(const Options& options, double level, double water_m2) {
  constexpr double kStepsAcross = 100;
  constexpr double kShortestStepM = 10;  // An autopilot counts a few metres off as there.
  const double step_m = options.has("step_m")
                            ? options.number("step_m")
                            : std::max(std::sqrt(water_m2) / kStepsAcross, kShortestStepM);
  return {.level = level,
          .step_m = step_m,
          .radius_m = options.has("radius_m") ? options.number("radius_m") : step_m,
          .uphill_on_left = options.text("uphill") == "left",
          .uses_networks = options.text(kFilterOption) != "kalman",
          .level_gain = options.number("level_gain"),
          .formation_gain = options.number("formation_gain"),
          .bend_rad = options.number("bend_deg") * std::numbers::pi / 180,
          .curvature_steps = options.number("curvature_steps"),
          .swing = options.number("swing"),
          .swing_steps = options.number("swing_steps")};
}

}  // namespace flotilla::level
