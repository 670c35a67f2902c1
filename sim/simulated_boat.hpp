#pragma once

#include <functional>
#include <memory>

#include "actors/runtime/message_router.hpp"
#include "sim/faults/faulty_disk.hpp"
#include "sim/faults/faulty_process.hpp"
#include "sim/world/simulated_hull.hpp"

namespace flotilla {

struct LaunchRequest {
  pb::BoatSettings settings;
  std::uint32_t slot = 0;  ///< Picks the launch point, unless the settings give one.
  /// If it holds a journal, the boat carries on from its last track point.
  std::shared_ptr<LogFile> journal;
  std::function<std::uint64_t()> draw_id;  ///< For incarnations and new journals.
  bool own_sensor = true;                  ///< Otherwise drivers attach from other processes.
  std::function<void(Result<>)> on_end = {};
  std::function<void()> on_resume = {};
  std::function<void(const std::string&)> on_refusal = {};
  MachineWrapper wrap = {};
  SimulatedHull::ChooseManoeuvre helm = choose_manoeuvre;
  std::uint64_t transponder_channel = 1;  ///< It must differ from that of every other process.
  std::function<void(double)> on_wait_over = {};
};

/// What only the simulator can see of a boat.
struct SimulatedBoat {
  std::string name;
  std::shared_ptr<FaultInjector> injector;
  std::shared_ptr<SimulatedHull> hull;
  std::shared_ptr<FaultyFile> journal;
};

/// Where that boat starts. `slot` picks the place, unless its settings give one.
Result<Point> launch_point(const pb::BoatSettings& settings, std::uint32_t slot,
                           const World& world);

/// Starts the actors of one simulated boat and its sensor.
Result<SimulatedBoat> launch_boat(const LaunchRequest& order, World& world, MessageRouter& router);

}  // namespace flotilla
