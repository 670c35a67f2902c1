#pragma once

#include <optional>
#include <span>
#include <string>

#include "app/compare/results/summary.hpp"
#include "app/outputs/text/markup_text.hpp"

namespace flotilla::compare {

// SVG pictures of error, on a log scale and with its interval.

/// Each planner's, against distance.
std::string error_plot(const CaseSummary& summary);

/// Against the number of boats, for each planner and each case of the other axes. None unless the
/// design has several fleet sizes.
std::optional<std::string> fleet_size_plot(const Design& design,
                                           std::span<const CaseSummary> summaries);

}  // namespace flotilla::compare
