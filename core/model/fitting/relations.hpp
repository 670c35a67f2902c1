#pragma once

#include <cstddef>
#include <vector>

#include "core/model/fitter.hpp"

namespace flotilla {

/// Another parameter that varies with this one, and the line that puts it in this one's units.
struct Relation {
  std::size_t other = 0;  ///< Index into `Observations::others`.
  double intercept = 0;
  double slope = 1;
};

struct Relations {
  /// A relation that is more probable than this is taken as certain.
  static constexpr double kCertainProbability = 0.98;

  std::vector<Relation> lenders;  ///< The best evidence first.
  double probability = 0;         ///< That this parameter is related to them.
  std::size_t rows = 0;           ///< How many they were sought in.
};

/// Those that the readings suggest, among parameters that were measured where this one was not.
/// `earlier` is kept until the rows have grown by a fifth. `size_m` is that of the water.
Relations find_relations(const Observations& observations, double size_m, const Relations& earlier);

/// Only those that are all but certain.
std::vector<Relation> certain_lenders(const Observations& observations, double size_m);

}  // namespace flotilla
