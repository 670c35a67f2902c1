#include "app/compare/trials/trial_runner.hpp"

#include <algorithm>
#include <mutex>

#include "core/parallel.hpp"

namespace flotilla::compare {

Result<> TrialRunner::CircuitBreaker::allow() const {
  constexpr int kMaxFailuresWithoutSuccess = 3;
  if (successes_ > 0 || failures_ < kMaxFailuresWithoutSuccess) return {};
  return failed("not run, since its first {} trials of this case failed",
                kMaxFailuresWithoutSuccess);
}

TrialRunner::TrialRunner(const Experiment& experiment, Trials& trials)
    : experiment_(experiment),
      design_(experiment.design()),
      cases_(design_.cases()),
      trials_(trials) {}

Result<> TrialRunner::find_work(Shard shard, const std::vector<std::string>& redo) {
  std::vector<bool> is_redone(design_.planners.size());
  for (const std::string& name : redo) {
    const auto is_named = [&](const std::string& label) {
      return label == name || label.starts_with(name + ":");
    };
    if (std::ranges::none_of(design_.planners, is_named))
      return unknown_name("planner to redo", name, design_.planners);
    for (std::size_t i = 0; i < is_redone.size(); ++i)
      is_redone[i] = is_redone[i] || is_named(design_.planners[i]);
  }
  for (std::uint64_t i = shard.number - 1; i < cases_.size() * design_.seeds; i += shard.count) {
    Block block{&cases_[i / design_.seeds], design_.first_seed + i % design_.seeds};
    bool limit_may_change = false;
    for (std::size_t planner = 0; planner < is_redone.size(); ++planner) {
      const auto saved = trials_.find(key_of(block, planner));
      const bool is_reused = saved != trials_.end() && saved->second.failure.empty() &&
                             !is_redone[planner] && !limit_may_change;
      if (is_reused) breakers_[{block.settings, planner}].count(saved->second);
      if (!is_reused) block.planners.push_back(planner);
      if (planner == 0) limit_may_change = !is_reused && experiment_.matches_stops();
      ++(is_reused ? reused_ : to_run_);
    }
    if (!block.planners.empty()) blocks_.push_back(std::move(block));
  }
  return {};
}

Result<std::size_t> TrialRunner::run(TrialLog& log, unsigned threads, const Reporter& reporter) {
  if (reused_ > 0) {
    reporter.note(fmt::format(
        "{} trials were done before and are kept (--redo runs a planner's again); {} to run\n",
        reused_, to_run_));
  }
  std::mutex mutex;  // Held except while a trial runs.
  std::size_t done = 0;
  reporter.progress(done, to_run_);
  Result<> logged;
  std::size_t failures = 0;
  parallel_for(blocks_.size(), threads, [&](std::size_t index) {
    const Block& block = blocks_[index];
    for (const std::size_t planner : block.planners) {
      std::unique_lock lock(mutex);
      if (!logged) return;
      CircuitBreaker& breaker = breakers_[{block.settings, planner}];
      const Result<std::optional<std::uint32_t>> limit =
          breaker.allow().and_then([&] { return stop_limit(block, planner); });
      lock.unlock();
      Trial trial = limit ? experiment_.run(*block.settings, planner, block.seed, *limit)
                          : Trial{.failure = limit.error().message};
      lock.lock();
      if (experiment_.is_stopped()) logged = failed("it was stopped");
      if (logged) logged = log.append(key_of(block, planner), trial);
      breaker.count(trial);
      failures += trial.failure.empty() ? 0 : 1;
      trials_[key_of(block, planner)] = std::move(trial);
      reporter.progress(++done, to_run_);
    }
  });
  return logged.map([&] { return failures; });
}

TrialKey TrialRunner::key_of(const Block& block, std::size_t planner) const {
  return {label_of(*block.settings), design_.planners[planner], block.seed};
}

Result<std::optional<std::uint32_t>> TrialRunner::stop_limit(const Block& block,
                                                             std::size_t planner) const {
  if (planner == 0 || !experiment_.matches_stops()) return std::nullopt;
  const Measures& baseline = trials_.at(key_of(block, 0)).measures;
  if (!baseline.contains("stops"))
    return failed("the baseline failed, so there are no stops to match");
  return static_cast<std::uint32_t>(baseline.at("stops"));
}

}  // namespace flotilla::compare
