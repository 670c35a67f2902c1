#pragma once

#include <filesystem>
#include <span>

#include "app/compare/results/summary.hpp"

namespace flotilla::compare {

/// Writes results.csv, summary.csv and curves.csv.
Result<> write_tables(const std::filesystem::path& folder, const Design& design,
                      const Trials& trials, std::span<const CaseSummary> summaries);

}  // namespace flotilla::compare
