#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "core/point.hpp"

namespace flotilla::table {

struct Fix {
  double time_s = 0;
  Point position;
};

/// Where a boat was at any time, by interpolation between its position fixes.
class Track {
 public:
  /// Positions are longitude and latitude, unless they are local metres. A gap between fixes is
  /// bridged if it is within three times their usual period, up to `max_gap_s`; and always if it is
  /// under 10 s, or if the boat has barely moved.
  explicit Track(std::vector<Fix> fixes, bool is_local = false, double max_gap_s = INFINITY);

  /// Nothing outside the track, or in a gap over which the boat may have turned.
  [[nodiscard]] std::optional<Point> at(double time_s) const;

 private:
  std::vector<Fix> fixes_;
  bool is_local_;
  double max_gap_s_;
};

/// Between two nearby rows' positions.
double separation_m(Point a, Point b, bool is_local);

}  // namespace flotilla::table
