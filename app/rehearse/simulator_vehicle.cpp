#include "app/rehearse/simulator_vehicle.hpp"

#include <numbers>

#include "core/water/local_frame.hpp"
#include "sim/world/simulated_hull.hpp"

namespace flotilla {
namespace {

using pb::Fault;

constexpr double kTrackToleranceM = 0.2;

/// The simulator's parameters as they are with no fault.
const std::map<std::string, double> kSoundSettings = {
    {"SIM_GPS1_ENABLE", 1}, {"SIM_GPS1_GLTCH_X", 0}, {"SIM_GPS1_GLTCH_Y", 0},
    {"SIM_ENGINE_FAIL", 0}, {"SIM_TIDE_SPEED", 0},   {"SIM_TIDE_DIR", 0}};

}  // namespace

SimulatorVehicle::SimulatorVehicle(std::shared_ptr<Vehicle> rover, mavlink::Autopilot& autopilot,
                                   LonLat origin, std::shared_ptr<FaultInjector> injector)
    : rover_(std::move(rover)),
      autopilot_(autopilot),
      origin_(origin),
      injector_(std::move(injector)),
      thinner_(kTrackToleranceM) {
  // So a parameter that no fault touches stays as its user set it.
  for (const auto& [name, value] : kSoundSettings) settings_[name] = {static_cast<float>(value)};
}

VehicleState SimulatorVehicle::state() {
  VehicleState state = rover_->state();
  const World& world = injector_->world;
  drained_m_ += injector_->size(Fault::BATTERY_DRAIN, world.time_s()) *
                (state.travelled_m - std::exchange(travelled_m_, state.travelled_m));
  state.range_left_m = std::max(0.0, state.range_left_m - drained_m_);
  if (const Result<LonLat> truth = autopilot_.telemetry().true_position()) {
    state.true_position = to_local(origin_, *truth);
    thinner_.observe({*state.true_position, world.time_s(), state.travelled_m, state.range_left_m},
                     track_);
    pass_on_faults(*state.true_position);
  } else if (state.unavailable.empty()) {
    state.unavailable = truth.error().message;
  }
  if (world.clock().scale != 1) state.unavailable = "its autopilot runs only at time scale 1";
  return state;
}

std::vector<TrackFix> SimulatorVehicle::true_track(double after_s, bool to_now) {
  if (to_now) thinner_.close(track_);
  return {std::ranges::upper_bound(track_, after_s, {}, &TrackFix::time_s), track_.end()};
}

std::map<std::string, double> SimulatorVehicle::wanted_settings(Point position) const {
  constexpr double kMotorsAndRudder = 0b101;  // Outputs 1 and 3.
  std::map<std::string, double> wanted = kSoundSettings;
  if (injector_->active(Fault::GPS_LOSS)) wanted["SIM_GPS1_ENABLE"] = 0;
  if (injector_->active(Fault::MOTOR_STALL)) wanted["SIM_ENGINE_FAIL"] = kMotorsAndRudder;
  if (const auto jump = injector_->active(Fault::GPS_JUMP)) {
    const LonLat moved = to_lon_lat(origin_, vector_of(*jump));
    wanted["SIM_GPS1_GLTCH_X"] = moved.lat - origin_.lat;
    wanted["SIM_GPS1_GLTCH_Y"] = std::remainder(moved.lon - origin_.lon, 360);
  }
  Point flow_mps = injector_->world.scenario->geography.drift->at(position);
  if (const auto current = injector_->active(Fault::CURRENT))
    flow_mps = flow_mps + vector_of(*current);
  if (flow_mps != Point{}) {
    wanted["SIM_TIDE_SPEED"] = length_m(flow_mps);
    // The bearing that it comes from.
    wanted["SIM_TIDE_DIR"] = 270 - angle_rad(flow_mps) * 180 / std::numbers::pi;
  }
  return wanted;
}

void SimulatorVehicle::pass_on_faults(Point position) {
  constexpr int kRepeats = 3;
  for (const auto& [name, value] : wanted_settings(position)) {
    Setting& setting = settings_.at(name);
    if (setting.value != static_cast<float>(value)) setting = {static_cast<float>(value), kRepeats};
    if (setting.repeats_left == 0) continue;
    --setting.repeats_left;
    autopilot_.command(
        mavlink::ParamSet{.param_value = setting.value, .param_id = mavlink::Text<16>::of(name)});
  }
}

}  // namespace flotilla
