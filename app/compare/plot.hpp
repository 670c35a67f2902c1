#pragma once

#include <string>

#include "app/compare/summary.hpp"

namespace flotilla::compare {

/// An SVG picture of each planner's error, on a log scale and with its interval, against distance.
std::string error_plot(const CaseSummary& summary);

/// `text` as it must be written in HTML or SVG.
std::string escaped(std::string_view text);

}  // namespace flotilla::compare
