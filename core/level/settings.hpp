#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/options.hpp"
#include "core/point.hpp"

namespace flotilla::level {

/// How a boat, or a team of them, follows a contour.
struct Settings {
  double level = 0;
  double step_m = 0;
  double radius_m = 0;  ///< Of the ring on which a team sails.
  bool uphill_on_left = false;
  bool uses_networks = true;
  double level_gain = 0;
  double formation_gain = 0;
  double bend_rad = 0;
  double curvature_steps = 0;
  double swing = 0;
  double swing_steps = 0;

  [[nodiscard]] double level_at(std::uint64_t step) const;
  /// The place of one of `boats` in the formation, from its centre.
  [[nodiscard]] Point slot(std::size_t boat, std::size_t boats) const;
};

/// The option that chooses what estimates the gradient.
inline constexpr const char* kFilterOption = "filter";

/// What `TrackLevel::controller` may hold.
std::vector<OptionSpec> controller_options();

/// Whether the options ask for the networks outright, rather than using them if there are any.
bool needs_networks(const Options& options);

/// `options` hold at least the controller's. The area of the water sets the default step.
Settings settings_from(const Options& options, double level, double water_m2);

}  // namespace flotilla::level
