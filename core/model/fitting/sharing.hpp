#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "core/model/fitting/relations.hpp"

/// Lets a parameter borrow the readings of related ones where it has none, as cokriging does.
namespace flotilla {

/// A parameter's readings, with its gaps filled from its lenders.
struct PooledValues {
  PooledValues(const Observations& observations, Relations found);

  Relations relations;
  /// Both have an entry a row, or are empty if there is no lender.
  std::vector<double> values;
  std::vector<std::uint8_t> lender_of;  ///< 0 for a reading of its own, or 1 + the lender's index.

  /// The model of `values`, with a summary that counts borrowed readings apart. Where the relation
  /// is in doubt, it is averaged with the model that `fit_alone` gives (Hoeting et al., 1999).
  [[nodiscard]] std::shared_ptr<const Model> weighed(
      std::shared_ptr<const Model> model,
      const std::function<std::shared_ptr<const Model>()>& fit_alone) const;
};

}  // namespace flotilla
