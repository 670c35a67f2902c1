#pragma once

#include <optional>
#include <span>

#include "app/compare/results/summary.hpp"
#include "app/pictures/line_plot.hpp"

namespace flotilla::compare {

// Plots of error, on a log scale and with its interval.

/// Each planner's, against distance.
pictures::LinePlot error_plot(const Design& design, const CaseSummary& summary);

/// Against the number of boats, for each planner and each case of the other axes. None unless the
/// design has several fleet sizes.
std::optional<pictures::LinePlot> fleet_size_plot(const Design& design,
                                                  std::span<const CaseSummary> summaries);

}  // namespace flotilla::compare
