#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/model/model.hpp"

namespace flotilla {

/// Owns the inputs that a `ModelInputs` only points to.
struct InputTable {
  Path positions;
  std::vector<double> times_s;
  std::vector<double> covariates;

  InputTable() = default;
  /// Those `rows` of `all`.
  InputTable(const ModelInputs& all, std::span<const std::size_t> rows) {
    const std::size_t each = rows.empty() ? 0 : all.covariates.size() / all.positions.size();
    for (const std::size_t row : rows) {
      positions.push_back(all.positions[row]);
      if (!all.times_s.empty()) times_s.push_back(all.times_s[all.times_s.size() == 1 ? 0 : row]);
      for (const double value : all.covariates.subspan(row * each, each))
        covariates.push_back(value);
    }
  }

  [[nodiscard]] ModelInputs view() const { return {positions, times_s, covariates}; }
};

}  // namespace flotilla
