#pragma once

#include <optional>

#include "actors/boat/journal.hpp"
#include "core/point.hpp"

namespace flotilla {

/// Thins a stream of positions to journal entries whose chords stay within a tolerance of it,
/// by sleeve fitting (Zhao and Saalfeld, 1997).
class TrackRecorder {
 public:
  struct Fix {
    Point position;
    double time_s = 0;
    double travelled_m = 0;
    double range_left_m = 0;
  };

  explicit TrackRecorder(double tolerance_m) : tolerance_m_(tolerance_m) {}

  void observe(const Fix& fix, Journal& journal);
  /// Brings the journal up to the latest fix, as the track may end here.
  void close(Journal& journal);

 private:
  /// The directions from the last entry whose chords pass near every fix since.
  struct Sleeve {
    Point axis;
    double right_rad = 0;
    double left_rad = 0;
    double length_m = 0;
  };

  bool extend_sleeve(Point position);
  void record(const Fix& fix, Journal& journal);

  double tolerance_m_;
  std::optional<Fix> recorded_;
  Fix previous_;
  std::optional<Sleeve> sleeve_;
};

}  // namespace flotilla
