#pragma once

#include <cstdint>
#include <vector>

#include "core/model/screening/reference_field.hpp"

namespace flotilla::screening {

/// An error that is a straight line in time, over a stretch of one track.
struct Bias : Stretch {
  std::size_t track = 0;
  bool drifts = false;
  double offset = 0;  ///< At its first reading. Like the rest, in standardised values.
  double rate_per_s = 0;
  double variance = 0;     ///< Of the estimate, averaged over the stretch.
  bool is_shared = false;  ///< It is this track's part of one that all the sensors have at once.
};

struct BiasFit {
  double log_evidence = -HUGE_VAL;
  std::vector<Bias> biases;
  /// For each reading, how far it lies from the field: by a bias, or as part of a short wild run.
  gp::Row excesses;
};

/// Which biases a search may find.
enum class BiasScope : std::uint8_t {
  kWholeTracks,
  kStretches,  ///< Also drifts, and those that begin or end.
  kFleet       ///< Also those that all the sensors have at once.
};

/// Forward selection: adds the offset, drift or short wild run that raises the evidence most, again
/// and again, and returns the best set on the way.
BiasFit search_biases(const ReferenceField& field, const PooledReadings& pooled, BiasScope scope);

}  // namespace flotilla::screening
