#pragma once

#include <optional>

#include "actors/boat/range/odometer.hpp"
#include "actors/boat/reporting/journal.hpp"
#include "core/mission/track_thinner.hpp"

namespace flotilla {

/// Writes a boat's track into its journal: a simulated hull's true one, or else its fixes, thinned.
class TrackLog {
 public:
  /// It carries on from the journal's last track point.
  TrackLog(Vehicle& vehicle, const Journal& journal, double tolerance_m);

  /// `fix` is none if it cannot be trusted.
  void observe(const VehicleState& state, std::optional<Point> fix, double time_s);
  /// Journals the points that are settled. `to_now` adds the latest, as the track may end there.
  void write(Journal& journal, unsigned sortie, bool to_now);

  [[nodiscard]] double travelled_m() const { return odometer_.total_m(); }

 private:
  Vehicle& vehicle_;
  Odometer odometer_;
  double vehicle_m_ = 0;
  bool has_true_track_ = false;
  TrackThinner thinner_;
  std::vector<TrackFix> settled_;
  std::optional<double> written_s_;
  double written_m_ = 0;
};

}  // namespace flotilla
