#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "drivers/mavlink/autopilot.hpp"
#include "drivers/mavlink/range_gauge.hpp"
#include "drivers/sensors/real_sensor.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// A boat's file, and the devices that it names. None of them need be plugged in yet.
struct BoatConfig {
  pb::BoatFile file;
  std::unique_ptr<mavlink::Autopilot> autopilot;
  std::vector<std::shared_ptr<RealSensor>> sensors;
  /// The one of them whose temperature the EZO circuits are compensated with, if any.
  std::shared_ptr<RealSensor> thermometer = {};
};

Result<pb::BoatFile> read_boat_file(const std::filesystem::path& file);
/// With a simulated autopilot no instrument is opened.
Result<BoatConfig> open_devices(pb::BoatFile boat, const Clock& clock);

/// What a boat's file and a mission settle between them.
struct MissionBinding {
  std::shared_ptr<const Scenario> scenario;
  const Workspace* workspace = nullptr;  ///< The boat's own, in `scenario`.
  LonLat origin;
  double speed_mps = 0;
  mavlink::RangeGauge::Setup range;
  double current_mps = 0;          ///< The most that the mission expects.
  std::optional<Point> home = {};  ///< None if it is wherever the boat is launched.
  /// By sensor name, the mission's parameters that it measures. Sensors of no use are left out.
  std::map<std::string, std::uint64_t> parameters = {};
};

/// Fails if this boat cannot work safely in that mission.
Result<MissionBinding> bind_to_mission(const BoatConfig& config,
                                       const pb::MissionSpec& mission_spec);

/// Bit i is set if the sensor measures the mission's parameter i.
std::uint64_t measured_by(const pb::SensorSettings& sensor, const pb::Mission& mission);

/// The binding's home, or else the boat's own place; moved out of the shore margin.
Result<Point> find_home(const MissionBinding& binding, const mavlink::Autopilot& autopilot);

/// Asks for a mission without its simulated world.
pb::SpecRequest real_boat_request();

/// How the main thread waits between looks at the devices.
void pause_briefly();

}  // namespace flotilla
