#include "app/compare/results/plot.hpp"

#include <algorithm>
#include <cmath>

namespace flotilla::compare {
namespace {

using pictures::LinePlot;
using pictures::Series;

LinePlot empty_plot(const Design& design, const std::string& title, const std::string& x_label) {
  return {
      .title = title,
      .subtitle = design.seeds == 1
                      ? "One seed, so no intervals"
                      : fmt::format("Means over {} seeds, with 95% confidence bands", design.seeds),
      .x_label = x_label,
      .y_label = "Error (1 − R²)",
      .is_log = true};
}

}  // namespace

LinePlot error_plot(const Design& design, const CaseSummary& summary) {
  LinePlot plot = empty_plot(
      design, "Error against distance" + (summary.label.empty() ? "" : ", " + summary.label),
      "Distance travelled by each of the fleet (km)");
  for (const PlannerSummary& planner : summary.planners) {
    Series& series = plot.series.emplace_back(Series{planner.planner});
    for (const auto& [distance_m, error] : planner.curve)
      series.steps.push_back({distance_m / 1000, error.value, error.low, error.high});
  }
  return plot;
}

std::optional<LinePlot> fleet_size_plot(const Design& design,
                                        std::span<const CaseSummary> summaries) {
  constexpr const char* kKey = "fleet.boats";
  const auto axis = std::ranges::find(design.axes, kKey, &Axis::key);
  if (axis == design.axes.end() || axis->values.size() < 2) return {};
  LinePlot plot = empty_plot(design, "Error by fleet size", "Boats at the start");
  std::vector<Case> cases = design.cases();
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto size = std::ranges::find(cases[i], kKey, &Setting::key);
    const double boats = parse_number(size->value).value();
    cases[i].erase(size);
    for (const PlannerSummary& planner : summaries[i].planners) {
      if (std::isnan(planner.mean("r2"))) continue;
      const std::string name = planner.planner + (cases[i].empty() ? "" : " " + label_of(cases[i]));
      auto series = std::ranges::find(plot.series, name, &Series::name);
      if (series == plot.series.end()) series = plot.series.insert(series, {name});
      const Estimate& r2 = planner.means.at("r2");
      series->steps.push_back({boats, 1 - r2.value, 1 - r2.high, 1 - r2.low});
    }
  }
  for (Series& series : plot.series) std::ranges::sort(series.steps, {}, &Series::Step::x);
  return plot;
}

}  // namespace flotilla::compare
