#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/reporter.hpp"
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
};

struct FaultCount {
  pb::Fault::Kind kind = {};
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
};

/// Runs the mission once on each seed, with faults, under every checker. A broken guarantee is no
/// error: it is in the report.
Result<Report> run(const Request& request, const Reporter& reporter = {});

}  // namespace flotilla::chaos
