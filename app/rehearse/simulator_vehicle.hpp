#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/mission/track_thinner.hpp"
#include "core/vehicle.hpp"
#include "drivers/mavlink/autopilot.hpp"
#include "sim/faults/fault_injector.hpp"

namespace flotilla {

/// A vehicle whose autopilot is ArduPilot's simulator. It knows where it really is, and passes its
/// hull's faults and the mission's weather on to the simulator's SIM_ parameters. It steers nothing
/// that is not simulated.
class SimulatorVehicle final : public Vehicle {
 public:
  SimulatorVehicle(std::shared_ptr<Vehicle> rover, mavlink::Autopilot& autopilot, LonLat origin,
                   std::shared_ptr<FaultInjector> injector);

  VehicleState state() override;
  void go_to(Point goal) override { rover_->go_to(goal); }
  void halt() override { rover_->halt(); }
  [[nodiscard]] double poll_period_s() const override { return rover_->poll_period_s(); }
  [[nodiscard]] double arrival_radius_m() const override { return rover_->arrival_radius_m(); }
  std::vector<TrackFix> true_track(double after_s, bool to_now) override;

 private:
  struct Setting {
    float value = 0;
    int repeats_left = 0;
  };

  [[nodiscard]] std::map<std::string, double> wanted_settings(Point position) const;
  void pass_on_faults(Point position);

  std::shared_ptr<Vehicle> rover_;
  mavlink::Autopilot& autopilot_;
  LonLat origin_;
  std::shared_ptr<FaultInjector> injector_;
  std::map<std::string, Setting> settings_;
  TrackThinner thinner_;
  std::vector<TrackFix> track_;
  double travelled_m_ = 0;
  double drained_m_ = 0;
};

}  // namespace flotilla
