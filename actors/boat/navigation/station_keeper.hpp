#pragma once

#include <optional>

#include "actors/boat/navigation/chart.hpp"
#include "actors/boat/navigation/navigator.hpp"

namespace flotilla {

/// What a boat sails when it is not at work: home, on station, or out of closed water.
/// Call the one that applies at every step.
class StationKeeper {
 public:
  StationKeeper(const Chart& chart, Navigator& navigator, const Vehicle& vehicle, Point home)
      : chart_(chart), navigator_(navigator), vehicle_(vehicle), home_(home) {}

  /// It is hauled out when it arrives.
  SteerProgress go_home(const Situation& situation);
  /// Out of the radio's reach it first sails towards home, since no order could come.
  void keep_station(const Situation& situation, bool is_in_reach);
  /// Returns whether it is still on its way out of a keep-out zone that was put round it. A boat
  /// that is home does not set out.
  bool leave_closed_water(const Situation& situation, bool is_home);
  /// The places that it was making for may no longer be navigable.
  void note_new_chart();

  [[nodiscard]] bool is_moored(Point position) const;

 private:
  const Chart& chart_;
  Navigator& navigator_;
  const Vehicle& vehicle_;
  Point home_;
  std::optional<Point> exit_;     ///< Where it is leaving a keep-out zone.
  std::optional<Point> refuge_;   ///< The navigable place that it makes for while it keeps station.
  std::optional<Point> mooring_;  ///< Where it last landed, which is not home if that was taken.
};

}  // namespace flotilla
