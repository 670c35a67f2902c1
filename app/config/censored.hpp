#pragma once

#include "drivers/table/read_samples.hpp"

namespace flotilla {

/// What stands for one of a row's values in a fit: half the limit for "<5", as is usual for
/// non-detects, and the limit itself for ">2419.6".
inline double value_to_fit(const SampleRows::Row& row, std::size_t value) {
  const double number = row.sample.values[value];
  return row.censoring(value) == table::Censoring::kBelow && number > 0 ? number / 2 : number;
}

}  // namespace flotilla
