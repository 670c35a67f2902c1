#pragma once

#include <memory>

#include "actors/boat/boat.hpp"
#include "app/onboard/boat_config.hpp"
#include "app/shell/live_process.hpp"

namespace flotilla {

/// What lies round a boat's autopilot: its sensors, its disk and its link to the shore.
class Platform {
 public:
  struct Launch {
    LiveProcess& process;
    const BoatConfig& config;
    const MissionBinding& binding;
    std::shared_ptr<LogFile> journal;
  };
  /// Makes the boat's actor, as often as it must be restarted.
  using BoatActor = std::function<ActorSpec(BoatSetup, std::shared_ptr<LogFile>)>;

  virtual ~Platform() = default;

  [[nodiscard]] virtual pb::SpecRequest spec_request() const = 0;
  /// Why a boat that is afloat should not join the mission yet.
  [[nodiscard]] virtual Result<> readiness(const mavlink::Autopilot& autopilot) const = 0;
  /// Starts the boat's sensors, completes its set-up, and starts it.
  virtual Result<> launch(const Launch& launch, BoatSetup setup, const BoatActor& actor) = 0;
};

/// Joins the mission, and works until it is over or the program is interrupted.
Result<> run_boat(const pb::BoatFile& file, const std::filesystem::path& path, Platform& platform);

}  // namespace flotilla
