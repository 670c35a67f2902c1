#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

#include "actors/runtime/host.hpp"
#include "sim/world/world.hpp"

namespace flotilla {

/// Simulated boats that are a user's own program, one process each.
struct BoatPrograms {
  std::string command;           ///< For the shell. It must come from the command line.
  std::string url;               ///< Of the coordinator.
  std::filesystem::path folder;  ///< Each boat keeps its state in a folder of its own in here.
  std::vector<pb::BoatSettings> boats;
  const std::atomic<bool>& has_joined;  ///< Any of them.
  /// The mission cannot go on: none has joined within a minute, or none is left and the last
  /// failed.
  std::function<void(const std::string&)> on_failure;
};

/// The actor that starts them, and that kills, stops and restarts them as their faults say.
/// Fails if the mission schedules a fault for them that only Flotilla's own boats can act out.
Result<ActorSpec> run_programs(const BoatPrograms& programs, World& world);

}  // namespace flotilla
