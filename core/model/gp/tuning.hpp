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
  std::vector<std::vector<double>>
      starts;  ///< Settings to search from; missing hyperparameters are zero.
  bool warped =
      false;  ///< The last hyperparameter has no entries, and is the bend of a warp on the values.

  [[nodiscard]] Kernel at(std::span<const double> settings) const;
  [[nodiscard]] Warp warp_at(std::span<const double> settings, const Row& values) const;
};

/// The most probable hyperparameter settings. Past `max_exact_readings` readings it uses a few
/// small groups of them, taken as independent (a composite likelihood: Varin, Reid and Firth,
/// 2011), at a fixed cost. The search goes on from `previous` if there is one, and from the space's
/// starts if `restart`.
Minimum tune(const KernelSpace& space, const Readings& readings, Index max_exact_readings,
             const Minimum* previous, bool restart);

/// The mean squared error of predicting a reading from its nearest few, over a few hundred of them.
double neighbour_error(const Kernel& kernel, const Readings& readings);

}  // namespace flotilla::gp
