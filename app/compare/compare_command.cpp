#include <algorithm>
#include <mutex>
#include <utility>

#include "app/compare/experiment.hpp"
#include "app/compare/reports.hpp"
#include "app/compare/trial_log.hpp"
#include "app/shell/progress.hpp"
#include "core/parallel.hpp"

namespace flotilla::compare {
namespace {

namespace fs = std::filesystem;

/// One case on one seed: what threads and shards share out, so that each holds whole pairs.
struct Block {
  const Case* settings;
  std::uint64_t seed;
  std::vector<std::size_t> planners = {};  ///< Those that are still to run.
};

/// How one planner has fared in one case. One that cannot start would fail alike on every seed.
class Standing {
 public:
  void count(const Trial& trial) { ++(trial.failure.empty() ? successes_ : failures_); }

  [[nodiscard]] Result<> worth_running() const {
    constexpr int kMostFailures = 3;
    if (successes_ > 0 || failures_ < kMostFailures) return {};
    return failed("not run, since its first {} trials of this case failed", kMostFailures);
  }

 private:
  int successes_ = 0;
  int failures_ = 0;
};

class Runner {
 public:
  Runner(const Experiment& experiment, Trials& trials)
      : experiment_(experiment),
        design_(experiment.design()),
        cases_(design_.cases()),
        trials_(trials) {}

  /// Finds the shard's trials that have not finished, or are to be run again.
  Result<> find_work(Shard shard, const std::vector<std::string>& redo) {
    std::vector<bool> again(design_.planners.size());
    for (const std::string& name : redo) {
      const auto is_named = [&](const std::string& label) {
        return label == name || label.starts_with(name + ":");
      };
      if (std::ranges::none_of(design_.planners, is_named))
        return unknown_name("planner to redo", name, design_.planners);
      for (std::size_t i = 0; i < again.size(); ++i)
        again[i] = again[i] || is_named(design_.planners[i]);
    }
    for (std::uint64_t i = shard.number - 1; i < cases_.size() * design_.seeds; i += shard.count) {
      Block block{&cases_[i / design_.seeds], design_.first_seed + i % design_.seeds};
      bool new_limit = false;
      for (std::size_t planner = 0; planner < again.size(); ++planner) {
        const auto saved = trials_.find(key_of(block, planner));
        const bool stands = saved != trials_.end() && saved->second.failure.empty() &&
                            !again[planner] && !new_limit;
        if (stands) standings_[{block.settings, planner}].count(saved->second);
        if (!stands) block.planners.push_back(planner);
        if (planner == 0) new_limit = !stands && experiment_.matches_stops();
        ++(stands ? reused_ : to_run_);
      }
      if (!block.planners.empty()) blocks_.push_back(std::move(block));
    }
    return {};
  }

  /// Returns how many trials failed.
  Result<std::size_t> run(TrialLog& log, unsigned threads) {
    if (reused_ > 0) {
      fmt::print(
          stderr,
          "{} trials were done before and are kept (--redo runs a planner's again); {} to run\n",
          reused_, to_run_);
    }
    Progress progress(to_run_, "trials");
    Result<> logged;
    std::size_t failures = 0;
    parallel_for(blocks_.size(), threads, [&](std::size_t index) {
      const Block& block = blocks_[index];
      for (const std::size_t planner : block.planners) {
        std::unique_lock lock(mutex_);
        if (!logged) return;
        Standing& standing = standings_[{block.settings, planner}];
        const Result<std::optional<std::uint32_t>> limit =
            standing.worth_running().and_then([&] { return stop_limit(block, planner); });
        lock.unlock();
        Trial trial = limit ? experiment_.run(*block.settings, planner, block.seed, *limit)
                            : Trial{.failure = limit.error().message};
        lock.lock();
        if (logged) logged = log.append(key_of(block, planner), trial);
        standing.count(trial);
        failures += trial.failure.empty() ? 0 : 1;
        trials_[key_of(block, planner)] = std::move(trial);
        progress.count_one();
      }
    });
    return logged.map([&] { return failures; });
  }

 private:
  [[nodiscard]] TrialKey key_of(const Block& block, std::size_t planner) const {
    return {label_of(*block.settings), design_.planners[planner], block.seed};
  }

  [[nodiscard]] Result<std::optional<std::uint32_t>> stop_limit(const Block& block,
                                                                std::size_t planner) const {
    if (planner == 0 || !experiment_.matches_stops()) return std::nullopt;
    const Measures& baseline = trials_.at(key_of(block, 0)).measures;
    if (!baseline.contains("stops"))
      return failed("the baseline failed, so there are no stops to match");
    return static_cast<std::uint32_t>(baseline.at("stops"));
  }

  const Experiment& experiment_;
  const Design& design_;
  std::vector<Case> cases_;
  std::vector<Block> blocks_;
  std::map<std::pair<const Case*, std::size_t>, Standing> standings_;  ///< By case and planner.
  std::size_t reused_ = 0;
  std::size_t to_run_ = 0;
  std::mutex mutex_;  ///< For the trials, the log and the standings.
  Trials& trials_;
};

/// Writes the reports even if trials failed or are missing, and then says so.
Result<> report(const fs::path& folder, const Design& design, Trials saved) {
  Trials trials;
  std::size_t wanted = 0;
  for (const Case& settings : design.cases()) {
    for (const std::string& planner : design.planners) {
      for (std::uint64_t i = 0; i < design.seeds; ++i, ++wanted) {
        trials.insert(saved.extract({label_of(settings), planner, design.first_seed + i}));
      }
    }
  }
  fmt::print("{}The tables and plots are in {}\n",
             FLOTILLA_TRY(write_reports(folder, design, trials)),
             (folder / "report.html").string());
  if (trials.size() < wanted)
    return failed("{} of {} trials are missing; run the other shards", wanted - trials.size(),
                  wanted);
  const auto failures = std::ranges::count_if(
      trials, [](const auto& entry) { return !entry.second.failure.empty(); });
  if (failures > 0)
    return failed("{} of {} trials failed; results.csv has each cause", failures, wanted);
  return {};
}

Result<> merge(const fs::path& folder, const Arguments& arguments) {
  std::vector<fs::path> folders{folder};
  for (const std::string& other : arguments.list("--from")) {
    if (!FLOTILLA_TRY(read_logs({other})).design) return invalid("{} holds no trials", other);
    folders.emplace_back(other);
  }
  Saved saved = FLOTILLA_TRY(read_logs(folders));
  if (!saved.design) return invalid("{} holds no trials", folder.string());
  return report(folder, *saved.design, std::move(saved.trials));
}

Result<> run(const Arguments& arguments) {
  const fs::path folder = arguments.text("--out");
  std::error_code ignored;
  if (fs::exists(folder / "report.html", ignored) && !fs::exists(folder / "summary.csv", ignored)) {
    return invalid("{} holds a report that is no comparison; choose another --out",
                   folder.string());
  }
  if (arguments.has("--merge")) return merge(folder, arguments);
  if (arguments.has("--from")) return invalid("--from goes with --merge");
  const Shard shard = FLOTILLA_TRY(parse_shard(arguments.text("--shard", "1/1")));
  const int threads = FLOTILLA_TRY(arguments.integer("--jobs", 0, 1, 4096));
  const Experiment experiment = FLOTILLA_TRY(Experiment::read(arguments));
  Saved saved = FLOTILLA_TRY(read_logs({folder}));
  if (saved.design && saved.design->fingerprint != experiment.design().fingerprint) {
    return invalid(
        "{} holds an experiment with other settings or another map; choose another --out",
        folder.string());
  }
  Runner runner(experiment, saved.trials);
  FLOTILLA_TRY(runner.find_work(shard, arguments.list("--redo")));
  TrialLog log = FLOTILLA_TRY(TrialLog::open(folder, shard, experiment.design()));
  const std::size_t failures = FLOTILLA_TRY(runner.run(log, threads));
  if (shard.count == 1) return report(folder, experiment.design(), std::move(saved.trials));
  fmt::print("Shard {} of {} is done. When all are: flotilla compare --merge --out {}\n",
             shard.number, shard.count, folder.string());
  if (failures > 0) return failed("{} trials failed; the merge will give each cause", failures);
  return {};
}

const CommandRegistry::Add kCompare(
    {.name = "compare",
     .summary = "Run planners on the same fields, starts and noise, and compare their maps",
     .flags = experiment_flags() +
              std::vector<Flag>{
                  {"--out", "DIR", "Where the results go. The same DIR resumes or extends", true},
                  {"--jobs", "N", "Threads (default: all cores)"},
                  {.name = "--redo",
                   .value = "PLANNER",
                   .help = "Run its trials again",
                   .repeats = true},
                  {"--shard", "I/N", "Run only part I of N, counting from 1"},
                  {"--merge", "", "Run nothing; report the trials that the shards left in DIR"},
                  {.name = "--from",
                   .value = "DIR",
                   .help = "Merge this folder's trials too",
                   .repeats = true}},
     .examples =
         "  flotilla compare --planners thesis,lawnmower --boats 2,3,4 --seeds 1..20 --out "
         "out/pair\n"
         "  flotilla compare --planners thesis-coupled --vary planner.acquisition=ei,mes --out "
         "out/af\n"
         "  flotilla compare --planners 'thesis,outside:command=python3 mine.py' --out out/mine",
     .run = run});

}  // namespace
}  // namespace flotilla::compare
