#pragma once

#include <vector>

#include "sim/score.hpp"

namespace flotilla {

/// For a survey of sites, which has a truth only at its `scored_sites`.
inline Score site_score(const Model& model, const Field& field, std::size_t parameter,
                        double time_s) {
  const auto sites = field.scored_sites();
  std::vector<double> truth;
  for (const Point site : sites) truth.push_back(field.value(parameter, site, 0));
  return score(truth, model.predict({sites, {&time_s, 1}}));
}

}  // namespace flotilla
