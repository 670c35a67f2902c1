#pragma once

#include <vector>

#include "core/model/screening/reference_field.hpp"

namespace flotilla::screening {

/// An error that is a straight line in time, over a stretch of one track.
struct Bias : Stretch {
  std::size_t track = 0;
  bool drifts = false;
  double offset = 0;  ///< At its first reading. Like the rest, in standardised values.
  double rate_per_s = 0;
  double variance = 0;  ///< Of the estimate, averaged over the stretch.
};

struct BiasFit {
  double log_evidence = -HUGE_VAL;
  std::vector<Bias> biases;
  /// For each reading, how far it lies from the field: by a bias, or as part of a short wild run.
  gp::Row excesses;
};

/// Forward selection: adds the offset, drift or short wild run that raises the evidence most, again
/// and again, and returns the best set on the way. With no `changes`, a bias lasts a whole track.
BiasFit search_biases(const ReferenceField& field, const PooledReadings& pooled, bool changes);

}  // namespace flotilla::screening
