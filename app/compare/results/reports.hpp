#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "app/compare/design.hpp"
#include "app/compare/results/summary.hpp"
#include "app/compare/trial.hpp"

namespace flotilla::compare {

/// Writes the CSV files, the plots and report.html, and returns the tables as text.
/// `trials` must hold only those of the design.
Result<std::string> write_reports(const std::filesystem::path& folder, const Design& design,
                                  const Trials& trials, std::span<const CaseSummary> summaries);

}  // namespace flotilla::compare
