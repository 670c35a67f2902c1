#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/compare/request.hpp"
#include "app/compare/results/summary.hpp"
#include "app/reporter.hpp"

namespace flotilla::compare {

/// An experiment's results, as they were written to its folder. A failed or missing trial is no
/// error: the tables cover the rest.
struct Comparison {
  Trials trials;
  std::size_t missing_trials = 0;  ///< Of shards that have not run.
  std::size_t failed_trials = 0;
  std::vector<CaseSummary> summaries = {};
  std::string tables = {};  ///< The summaries as plain text.
  std::filesystem::path report_file = {};
};

struct Outcome {
  std::size_t failed_trials = 0;         ///< Of those that this call ran.
  std::optional<Comparison> comparison;  ///< None for one shard of several: `merge` gives it.
};

/// Runs each of the request's trials that its folder does not hold yet. Every case is checked with
/// every planner before anything is written.
Result<Outcome> run(const Request& request, const Reporter& reporter = {});

/// Runs nothing, and reports in `folder` the trials that shards left there and in `other_folders`.
/// The last two are as in a Request.
Result<Comparison> merge(const std::filesystem::path& folder,
                         const std::vector<std::filesystem::path>& other_folders = {},
                         const std::string& judge_by = {}, const PictureFormats& pictures = {});

}  // namespace flotilla::compare
