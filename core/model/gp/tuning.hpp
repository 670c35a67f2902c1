#pragma once

#include <span>
#include <vector>

#include "core/model/gp/process.hpp"
#include "core/model/gp/warp.hpp"
#include "core/optimise/minimise.hpp"

namespace flotilla::gp {

/// Names one number in a kernel.
struct KernelEntry {
  enum class Role : std::uint8_t { kVariance, kShape, kLength, kNoise };
  Role role = Role::kNoise;
  std::size_t term = 0;
  std::size_t feature = 0;
};

/// A hyperparameter: the logarithm of a factor on some of a kernel's numbers.
struct Hyperparameter {
  std::vector<KernelEntry> entries;
  double prior_sd = 0;  ///< The scale of a Student's t prior about zero; 0 for a flat one.
  double min = -10;
  double max = 10;
};

/// The kernels among which a fit chooses.
struct KernelSpace {
  Kernel centre;  ///< With every hyperparameter at zero.
  std::vector<Hyperparameter> hyperparameters;
  /// Settings to search from; missing hyperparameters are zero.
  std::vector<std::vector<double>> starts;
  /// The last two hyperparameters have no entries, and are the bends of a warp on the values.
  bool warped = false;
  double penalty_nats = 0;  ///< Counts against this space when it is compared with another.

  [[nodiscard]] Kernel at(std::span<const double> settings) const;
  [[nodiscard]] Warp warp_at(std::span<const double> settings, const Row& values) const;
};

/// Which readings a likelihood rests on. Tunings with equal groupings can be compared.
struct Grouping {
  Index max_exact_readings = 0;
  std::span<const double> metric;  ///< The weight of each feature in a squared distance.
};

/// The most probable hyperparameter settings. Past `max_exact_readings` readings it uses a few
/// small groups of them, taken as independent (a composite likelihood: Varin, Reid and Firth,
/// 2011), at a fixed cost. The search goes on from `previous` if there is one, and from the space's
/// starts if `restart`.
Minimum tune(const KernelSpace& space, const Readings& readings, const Grouping& grouping,
             const Minimum* previous, bool restart);

/// The mean squared error of predicting a reading from its nearest few, less the variance that the
/// gap between them explains, over a few hundred readings.
double excess_neighbour_error(const Kernel& kernel, const Readings& readings);

}  // namespace flotilla::gp
