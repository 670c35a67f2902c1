#pragma once

#include <span>
#include <vector>

#include "core/model/gp/process.hpp"
#include "core/model/screening/tracks.hpp"

namespace flotilla::screening {

/// The most short runs that a search sets aside.
constexpr int kMaxWildRuns = 14;

/// Whether there are readings enough to set each against the rest, and not so many that it is slow.
bool suits_a_reference_field(const RobustScales& scales);

/// Some tracks' readings end to end, as a Gaussian process takes them.
struct PooledReadings {
  PooledReadings(std::span<const Track> tracks, const RobustScales& scales);

  [[nodiscard]] Point position(gp::Index i) const {
    return {readings.inputs(0, i), readings.inputs(1, i)};
  }
  [[nodiscard]] double gap_m(gp::Index a, gp::Index b) const {
    return distance_m(position(a), position(b));
  }

  gp::Readings readings;  ///< The inputs are east, north and time. The values are standardised.
  std::vector<gp::Index> starts;  ///< Where each track begins, and then where the last one ends.
};

/// A kernel over `PooledReadings`. An infinite `duration_s` ignores time.
gp::Kernel reference_kernel(gp::Family family, double length_m, double noise_variance,
                            double duration_s = HUGE_VAL);

/// Some for a field that changes over `duration_s`, in a survey of that radius.
std::vector<gp::Kernel> changing_kernels(double radius_m, double duration_s);

/// A smooth field, a middling one and a rough one, and if `field_changes` some that change.
std::vector<gp::Kernel> misfit_kernels(const PooledReadings& pooled, double radius_m,
                                       bool field_changes);

/// From the first of `PooledReadings::readings` to the last.
double duration_s(const gp::Readings& pooled);

/// Consecutive readings of one track.
struct Stretch {
  gp::Index first = 0;
  gp::Index count = 0;
};

/// A Gaussian field of unknown amplitude, against which faults are tested.
///
/// A fault is a pattern over the readings whose size is unknown. Allowing for one is a rank-one
/// change to the precision matrix (Rasmussen and Williams, 2006, section 2.7), and withdrawing a
/// reading is the pattern that is 1 there alone.
class ReferenceField {
 public:
  ReferenceField(const gp::Kernel& kernel, const gp::Readings& readings);

  /// For the same inputs. Only before any fault is allowed for.
  void set_values(const gp::Row& values);

  [[nodiscard]] const gp::Matrix& precision() const { return precision_; }
  /// The precision times the values.
  [[nodiscard]] const gp::Row& coefficients() const { return coefficients_; }
  /// The most likely factor on the kernel.
  [[nodiscard]] double amplitude() const;
  /// The log marginal likelihood, less the penalties of the faults allowed for.
  [[nodiscard]] double log_evidence() const;
  /// The rise in `log_evidence`, before any penalty, from allowing for `count` patterns H that have
  /// that y'PH (H'PH)^-1 H'Py and that determinant of H'PH.
  [[nodiscard]] double gain(double explained, double determinant, gp::Index count) const;
  /// The same for one pattern.
  [[nodiscard]] double gain(const gp::Row& pattern) const;

  void allow_for(const gp::Row& pattern, double penalty_nats);
  void withdraw(Stretch run);

  struct Run : Stretch {
    double gain = -HUGE_VAL;  ///< After its penalty.
  };
  /// The short run whose withdrawal explains most for its length. `starts` is as in PooledReadings.
  [[nodiscard]] Run worst_run(std::span<const gp::Index> starts) const;

  struct Sizes {
    gp::Row mean;
    gp::Matrix covariance;  ///< For a field of unit amplitude.
  };
  /// The generalised least-squares sizes of some patterns, one a row.
  [[nodiscard]] Sizes sizes_of(const gp::Matrix& patterns) const;

 private:
  void project_out(const gp::Row& response, double weight, double score);

  gp::Matrix precision_;
  gp::Row coefficients_;
  double mahalanobis_ = 0;  ///< The values times the coefficients.
  double log_weight_ = 0;   ///< Half the log determinant of the precision, less the penalties.
  double freedom_ = 0;      ///< The readings, less the patterns.
};

}  // namespace flotilla::screening
