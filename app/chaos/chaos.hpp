#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "app/compare/design.hpp"
#include "app/reporter.hpp"
#include "app/shell/interrupts.hpp"
#include "app/verdict/verdict.hpp"
#include "core/result.hpp"
#include "messages/mission.pb.h"
#include "sim/chaos/checker.hpp"

namespace flotilla::chaos {

struct Request {
  pb::Mission mission;
  std::string mission_file = {};  ///< Where it came from, for errors to name.
  std::vector<std::uint64_t> seeds = {};
  bool draw_faults = true;  ///< Otherwise only the mission's own faults are injected.
  /// Gets chaos.json, and each shrunk failure with its timeline.
  std::optional<std::filesystem::path> folder = {};
  unsigned threads = 0;  ///< Zero for all cores.
  /// The command line that asks for the same, less its seeds. Each failure's replay starts with it.
  std::string replay_command = "flotilla chaos";
  std::stop_token stop = {};  ///< Ends it early, with an error.
  compare::Shard shard = {};  ///< With several, each saves its part in `folder`, for `merge`.

  /// To run each seed on the wall clock, over real sockets.
  struct Live {
    double time_scale = 50;
    /// A command that runs each boat; else they are Flotilla's own.
    std::string boat_program = {};
    Interrupted interrupted = [] { return false; };
  };
  std::optional<Live> live = {};
};

struct FaultCount {
  pb::Fault::Kind kind = pb::Fault::Kind_MIN;
  std::size_t injected = 0;
  std::size_t seeds_where_it_fired = 0;
};

/// Mean R² of the final maps, over the seeds that were also run without faults.
struct MapQuality {
  std::size_t seeds = 0;
  double r2_without_faults = 0;
  double r2_with_faults = 0;
};

struct Failure {
  /// The files of the mission with only the faults that the failure needs.
  struct Saved {
    std::filesystem::path timeline;
    std::string replay_command;
  };

  std::uint64_t seed = 0;
  Violation violation;
  std::string replay_command;
  std::optional<std::string> shrunk_faults = {};  ///< As TOML, for the first few failures.
  std::optional<Saved> saved = {};                ///< For the same few, given a folder.
};

struct Report {
  std::size_t seeds = 0;
  std::vector<FaultCount> faults = {};  ///< One for every kind.
  std::optional<MapQuality> map_quality = {};
  std::vector<Failure> failures = {};
  std::vector<std::uint64_t> seeds_run = {};
  Verdict expectations = {};  ///< Each with the worst value of any seed.
};

/// Runs the mission once on each seed, with faults, under every checker. A broken guarantee is no
/// error: it is in the report.
Result<Report> run(const Request& request, const Reporter& reporter = {});

/// One report from those that the shards left in the folder. Fails if one is missing.
Result<Report> merge(const std::filesystem::path& folder);

/// A check for each seed, and the expectations.
Verdict verdict_of(const Report& report);

}  // namespace flotilla::chaos
