#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/model/screening.hpp"
#include "core/point.hpp"

namespace flotilla::screening {

struct Reading {
  Point position;
  double time_s = 0;
  double value = 0;
  std::size_t sample = 0;  ///< Its place in the record.
};

/// One source's readings, in order of time.
using Track = std::vector<Reading>;

/// How readings usually vary, by measures that a minority of bad ones do not move.
struct RobustScales {
  std::size_t count = 0;
  double median = 0;
  double spread = 0;      ///< The standard deviation, if they were normal.
  double step = 0;        ///< The same for the change from one reading to the next.
  double resolution = 0;  ///< The least such change, other than none.
  double radius_m = 0;    ///< The median distance from the middle of the survey.

  explicit RobustScales(std::span<const Track> tracks);

  /// How far apart two sound readings at that distance usually are.
  [[nodiscard]] double usual_gap(double apart_m) const;
  /// A change from one reading to the next that a sound track seldom exceeds.
  [[nodiscard]] double leap() const;
};

// Each gives the samples whose readings show that fault.
std::vector<std::size_t> find_stuck(std::span<const Track> tracks, const RobustScales& scales);
struct Spikes {
  std::vector<std::size_t> samples;
  /// The first of each short, sheer plateau that one sensor alone has seen. It may be a hot spot.
  std::vector<std::size_t> unconfirmed;
  /// Those that would be spikes, had their sensor not gone back and read the same each time.
  std::vector<std::size_t> borne_out;
};
Spikes find_spikes(std::span<const Track> tracks, const RobustScales& scales, bool field_changes);
/// Spikes that share one height, judged against the field as a whole. Only in sparse surveys.
std::vector<std::size_t> find_spike_trains(std::span<const Track> tracks,
                                           const RobustScales& scales, bool field_changes);
/// More spikes like those that `flags` has already. `tracks` still hold the flagged readings.
std::vector<std::size_t> find_recurring_spikes(std::span<const Track> tracks,
                                               std::span<const ReadingFlag> flags,
                                               const RobustScales& scales);

struct FaultyEpisodes {
  std::vector<std::size_t> stuck;
  std::vector<std::size_t> spikes;
  std::vector<std::size_t> drifted;
  /// The root mean square, over all readings, of the excesses that could not be judged.
  double doubt_sd = 0;
};

/// The smaller and shorter faults of a sparse survey, found against the field as a whole.
/// `distrusted` marks the tracks whose sensor is known to be faulty, and so has no benefit of the
/// doubt.
FaultyEpisodes find_episodes(std::span<const Track> tracks, const RobustScales& scales,
                             const std::vector<bool>& distrusted, bool field_changes);

}  // namespace flotilla::screening
