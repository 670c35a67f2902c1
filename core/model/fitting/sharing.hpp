#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/model/fitter.hpp"

/// Lets a parameter borrow the readings of related ones where it has none, as cokriging does.
namespace flotilla {

/// Another parameter that varies with this one, and the line that puts it in this one's units.
struct Relation {
  std::size_t other = 0;  ///< Index into `Observations::others`.
  double intercept = 0;
  double slope = 1;
  double evidence_nats = 0;  ///< Over the two being independent.
};

struct Relations {
  std::vector<Relation> lenders;  ///< The best evidence first.
  std::size_t rows = 0;           ///< How many they were sought in.
};

/// Those that the readings bear out, among parameters that were measured where this one was not.
/// `earlier` is kept until the rows have grown by a fifth. `size_m` is that of the water.
Relations find_relations(const Observations& observations, double size_m, const Relations& earlier);

/// A parameter's readings, with its gaps filled from its lenders.
struct PooledValues {
  PooledValues(const Observations& observations, Relations found);

  Relations relations;
  /// Both have an entry a row, or are empty if there is no lender.
  std::vector<double> values;
  std::vector<std::uint8_t> lender_of;  ///< 0 for a reading of its own, or 1 + the lender's index.

  /// The model of `values`, with a summary that counts borrowed readings apart.
  [[nodiscard]] std::shared_ptr<const Model> counted(std::shared_ptr<const Model> model) const;
};

}  // namespace flotilla
