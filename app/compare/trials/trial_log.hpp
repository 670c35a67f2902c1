#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>

#include "app/compare/design.hpp"
#include "app/compare/trial.hpp"

namespace flotilla::compare {

/// What a folder holds of an experiment.
struct Saved {
  std::optional<Design> design;  ///< As it was last started.
  Trials trials;                 ///< The latest result of each.
};

/// Reads every log of the folders. Fails if they belong to different experiments.
Result<Saved> read_logs(const std::vector<std::filesystem::path>& folders);

/// One shard's log: a line of JSON for each start and each trial, so that a kill loses no other.
class TrialLog {
 public:
  /// Fails if another process is writing it.
  static Result<TrialLog> open(const std::filesystem::path& folder, Shard shard,
                               const Design& design);

  Result<> append(const TrialKey& key, const Trial& trial);

 private:
  Result<> write(const std::string& line);

  std::filesystem::path path_;
  std::shared_ptr<std::FILE> file_;
};

}  // namespace flotilla::compare
