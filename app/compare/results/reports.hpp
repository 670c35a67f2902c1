#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "app/compare/design.hpp"
#include "app/compare/results/summary.hpp"
#include "app/compare/trial.hpp"
#include "app/pictures/picture_formats.hpp"

namespace flotilla::compare {

/// Writes the CSV files, the plots and report.html, and returns the summary for the terminal.
/// `trials` must hold only those of the design. Plots are always saved as SVG, and in any other
/// `formats`.
Result<std::string> write_reports(const std::filesystem::path& folder, const Design& design,
                                  const Trials& trials, std::span<const CaseSummary> summaries,
                                  PictureFormats formats);

}  // namespace flotilla::compare
