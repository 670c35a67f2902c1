#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/water/polygon.hpp"

namespace flotilla {

/// All that defines a water map. Equal specs build equal maps, on shore and on board.
struct WaterSpec {
  std::vector<Polygon> water;
  std::vector<Polygon> keep_out = {};  ///< Mapped, but never entered.
  std::optional<LonLat> origin = {};   ///< Of the local frame; none for a map with no georeference.
  double cell_m = 0;                   ///< Of output maps; 0 picks one to suit the water's size.
  double shore_margin_m = 0;           ///< 0 picks one likewise, of 2 m or more.
};

inline constexpr std::size_t kMaxOutlineVertices = 500'000;
inline constexpr std::size_t kMaxOutlineCrossings = 10'000;
/// From the origin, east or north. The local frame stretches lengths by 0.3% there.
inline constexpr double kMaxReachM = 500'000;
inline constexpr double kMaxGridCells = 50'000'000;

/// Checks that all numbers are finite and within the limits above.
Result<> validate(const WaterSpec& spec);

/// A place as users give it, in degrees or else in the map's own metres, in the local frame.
/// None if it is not on Earth, or is past `kMaxReachM`.
std::optional<Point> to_frame(std::optional<LonLat> origin, Point given);
/// The reverse, as text to paste into a mission file. It is good to about a decimetre.
std::string place_text(std::optional<LonLat> origin, Point position);

/// Output cells that suit `water`: from 100,000 to 640,000 of them, unless it is a small pond.
double default_cell_m(std::span<const Polygon> water);
/// A margin that suits `water`, from 2 m to 20 m.
double default_shore_margin_m(std::span<const Polygon> water);

/// Refuses cells that are absurdly many, or so large that one would hold all the water.
Result<> check_cell_size(Box bounds, double cell_m);

}  // namespace flotilla
