#pragma once

#include <functional>
#include <span>
#include <string>

#include "app/analysis/final_models.hpp"
#include "app/compare/results/measure_info.hpp"
#include "app/compare/trial.hpp"
#include "core/registry.hpp"
#include "sim/world/field.hpp"

namespace flotilla::compare {

/// A trial's mission, once it has ended.
struct FinishedMission {
  const Scenario& scenario;
  const pb::Record& record;
  const Field& truth;
  std::span<const Sample> samples;  ///< Flagged readings are NaN.
  const Models& own_models;
  const Models& shared_models;
  std::span<const Point> places;  ///< Spread evenly over the water, to score at.
  double time_s = 0;
};

/// Adds columns to every comparison that they apply to. A new kind of score is one new file:
///
///     const Registry<Scorer>::Add kAdded({"mine", [](const auto& mission, Measures& measures)
///     {...}});
struct Scorer {
  std::string name;
  std::function<void(const FinishedMission&, Measures&)> add_measures;
  std::vector<MeasureInfo> measures = {};  ///< What they mean, for the report.
};

/// All that the registered scorers give.
Measures measure(const FinishedMission& mission);

/// R² with the mission's own model as the boats go further.
Result<std::vector<CurvePoint>> error_curve(const FinishedMission& mission);

}  // namespace flotilla::compare
