#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "app/shell/live_process.hpp"
#include "sim/simulated_boat.hpp"

namespace flotilla {

/// The simulated boats of a live process, with their journals in one folder.
class BoatLauncher {
 public:
  BoatLauncher(LiveProcess& process, std::shared_ptr<const Scenario> scenario,
               std::filesystem::path folder, bool own_sensors)
      : process_(process),
        scenario_(std::move(scenario)),
        folder_(std::move(folder)),
        own_sensors_(own_sensors) {}

  /// The simulated world, which is made at the first call, at that time and pace. `launch` needs
  /// it.
  World& open_world(double mission_time_s, double time_scale);

  /// The boats that have journals in the folder, in order of name.
  static Result<std::vector<std::string>> stored_boats(const std::filesystem::path& folder);

  /// Does nothing if that boat is already here.
  Result<> launch(const pb::BoatSettings& settings, std::uint32_t slot);
  /// From now on it launches a boat for each `join` that an operator injects.
  void accept_joins();

  /// Once every boat is done, refused or down for good: the first refusal, or success.
  [[nodiscard]] std::optional<Result<>> outcome();
  [[nodiscard]] bool all_ended();
  /// How long a boat was idle before each of the first million tasks, in real time.
  [[nodiscard]] std::vector<double> waits_s();

 private:
  LiveProcess& process_;
  std::shared_ptr<const Scenario> scenario_;
  std::optional<World> world_;
  std::filesystem::path folder_;
  bool own_sensors_;
  std::uint64_t transponder_channel_ = entropy();
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<FaultInjector>> launched_;  ///< Null while it launches.
  std::set<std::string> ended_;
  Result<> first_refusal_;
  std::vector<double> waits_s_;
};

}  // namespace flotilla
