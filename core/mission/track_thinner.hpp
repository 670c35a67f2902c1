#pragma once

#include <optional>
#include <vector>

#include "core/vehicle.hpp"

namespace flotilla {

/// Thins a stream of fixes to a few that, interpolated in time, stay within a tolerance of all of
/// them: swinging-door compression (Bristol, 1990) of each coordinate.
class TrackThinner {
 public:
  explicit TrackThinner(double tolerance_m) : tolerance_m_(tolerance_m) {}

  /// Adds to `kept` the fixes that are now known to be needed. Their times always rise.
  void observe(TrackFix fix, std::vector<TrackFix>& kept);
  /// Brings `kept` up to the latest fix, as the track may end here.
  void close(std::vector<TrackFix>& kept);

 private:
  /// The velocities from the anchor that pass near every fix since.
  struct Door {
    Point low{-HUGE_VAL, -HUGE_VAL};
    Point high{HUGE_VAL, HUGE_VAL};
  };

  [[nodiscard]] bool passes_door(const TrackFix& fix) const;
  void keep(const TrackFix& fix, std::vector<TrackFix>& kept);

  double tolerance_m_;
  std::optional<TrackFix> anchor_;  ///< The last that was kept.
  TrackFix latest_;
  Door door_;
};

}  // namespace flotilla
