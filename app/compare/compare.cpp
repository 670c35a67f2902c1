#include "app/compare/compare.hpp"

#include <algorithm>
#include <utility>

#include "app/compare/results/measure_info.hpp"
#include "app/compare/results/reports.hpp"
#include "app/compare/trials/experiment.hpp"
#include "app/compare/trials/trial_log.hpp"
#include "app/compare/trials/trial_runner.hpp"

namespace flotilla::compare {
namespace {

namespace fs = std::filesystem;

/// A mission's report has the same name, and must not be overwritten.
Result<> check_holds_no_other_report(const fs::path& folder) {
  std::error_code ignored;
  if (fs::exists(folder / "report.html", ignored) && !fs::exists(folder / "summary.csv", ignored)) {
    return invalid("{} holds a report that is no comparison; choose another --out",
                   folder.string());
  }
  return {};
}

/// `saved` may also hold trials of earlier designs, which are left out.
Result<Comparison> report(const fs::path& folder, const Design& design, Trials saved,
                          const PictureFormats& pictures) {
  Comparison comparison;
  Trials& trials = comparison.trials;
  std::size_t wanted = 0;
  for (const Case& settings : design.cases()) {
    for (const std::string& planner : design.planners) {
      for (std::uint64_t i = 0; i < design.seeds; ++i, ++wanted) {
        trials.insert(saved.extract({label_of(settings), planner, design.first_seed + i}));
      }
    }
  }
  comparison.missing_trials = wanted - trials.size();
  comparison.failed_trials = std::ranges::count_if(
      trials, [](const auto& entry) { return !entry.second.failure.empty(); });
  comparison.summaries = summarise(design, trials);
  comparison.tables =
      FLOTILLA_TRY(write_reports(folder, design, trials, comparison.summaries, pictures));
  comparison.report_file = folder / "report.html";
  return comparison;
}

}  // namespace

Result<Outcome> run(const Request& request, const Reporter& reporter) {
  const fs::path& folder = request.folder;
  if (folder.empty()) return invalid("a comparison needs a folder for its results");
  FLOTILLA_TRY(check_holds_no_other_report(folder));
  FLOTILLA_TRY(check(request.shard));
  const Experiment experiment = FLOTILLA_TRY(Experiment::prepare(request, reporter.note));
  Saved saved = FLOTILLA_TRY(read_logs({folder}));
  if (saved.design && saved.design->fingerprint != experiment.design().fingerprint) {
    return invalid(
        "{} holds an experiment with other settings or another map; choose another --out",
        folder.string());
  }
  TrialRunner runner(experiment, saved.trials);
  FLOTILLA_TRY(runner.find_work(request.shard, request.redo));
  TrialLog log = FLOTILLA_TRY(TrialLog::open(folder, request.shard, experiment.design()));
  Outcome outcome{FLOTILLA_TRY(runner.run(log, request.threads, reporter))};
  if (request.shard.count == 1)
    outcome.comparison = FLOTILLA_TRY(
        report(folder, experiment.design(), std::move(saved.trials), request.pictures));
  return outcome;
}

Result<Comparison> merge(const fs::path& folder, const std::vector<fs::path>& other_folders,
                         const std::string& judge_by, const PictureFormats& pictures) {
  FLOTILLA_TRY(check_holds_no_other_report(folder));
  std::vector<fs::path> folders{folder};
  for (const fs::path& other : other_folders) {
    if (!FLOTILLA_TRY(read_logs({other})).design)
      return invalid("{} holds no trials", other.string());
    folders.push_back(other);
  }
  Saved saved = FLOTILLA_TRY(read_logs(folders));
  if (!saved.design) return invalid("{} holds no trials", folder.string());
  if (!judge_by.empty()) {
    FLOTILLA_TRY(check_is_score(judge_by));
    saved.design->scores = {judge_by};
  }
  return report(folder, *saved.design, std::move(saved.trials), pictures);
}

}  // namespace flotilla::compare
