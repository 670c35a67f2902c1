#pragma once

#include <span>
#include <string>

#include "app/compare/results/measure_info.hpp"
#include "app/compare/results/summary.hpp"
#include "app/outputs/text/summary.hpp"

// A comparison's results in words. Every verdict rests on `Contrast::outcome`.

namespace flotilla::compare {

/// With as many digits as suit the measure. Empty for NaN.
std::string measure_text(const MeasureInfo& measure, double value);

/// Such as "worse: 104 times more error", or "may be chance".
std::string verdict_text(const Contrast& contrast);

/// One sentence that names the case's winner, or says why there is none.
std::string winner_text(const CaseSummary& summary);

/// Adds whatever makes the winner doubtful, or the contest unfair. The last summary is the overall
/// one.
void warn_of_doubts(const Design& design, std::span<const CaseSummary> summaries, Summary& text);

}  // namespace flotilla::compare
