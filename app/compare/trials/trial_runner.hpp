#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/compare/trials/experiment.hpp"
#include "app/compare/trials/trial_log.hpp"
#include "app/reporter.hpp"

namespace flotilla::compare {

/// Runs the trials that one shard of an experiment still lacks, and adds them to `trials`.
class TrialRunner {
 public:
  TrialRunner(const Experiment& experiment, Trials& trials);

  /// Finds the shard's trials that have not succeeded, or whose planner is named in `redo`.
  Result<> find_work(Shard shard, const std::vector<std::string>& redo);

  /// Returns how many trials failed.
  Result<std::size_t> run(TrialLog& log, unsigned threads, const Reporter& reporter);

 private:
  /// One case on one seed: what threads and shards share out, so that each holds whole pairs.
  struct Block {
    const Case* settings;
    std::uint64_t seed;
    std::vector<std::size_t> planners = {};  ///< Those that are still to run.
  };

  /// Gives up on a planner in a case where its first trials all fail, as one that cannot start
  /// would on every seed.
  class CircuitBreaker {
   public:
    void count(const Trial& trial) { ++(trial.failure.empty() ? successes_ : failures_); }
    [[nodiscard]] Result<> allow() const;

   private:
    int successes_ = 0;
    int failures_ = 0;
  };

  [[nodiscard]] TrialKey key_of(const Block& block, std::size_t planner) const;
  [[nodiscard]] Result<std::optional<std::uint32_t>> stop_limit(const Block& block,
                                                                std::size_t planner) const;

  const Experiment& experiment_;
  const Design& design_;
  std::vector<Case> cases_;
  std::vector<Block> blocks_;
  std::map<std::pair<const Case*, std::size_t>, CircuitBreaker>
      breakers_;  ///< By case and planner.
  std::size_t reused_ = 0;
  std::size_t to_run_ = 0;
  Trials& trials_;
};

}  // namespace flotilla::compare
