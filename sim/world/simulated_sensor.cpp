#include "sim/world/simulated_sensor.hpp"

#include "messages/faults.hpp"

namespace flotilla {

std::optional<Result<Readings>> SimulatedSensor::poll() {
  if (afflictions_->active(pb::Fault::SENSOR_SILENT)) return {};
  if (afflictions_->active(pb::Fault::SENSOR_STUCK) && !last_.empty()) return last_;
  const pb::Mission& mission = afflictions_->world.scenario->mission;
  for (int i = 0; i < mission.parameters_size(); ++i) {
    if ((parameters_ >> i & 1) != 0) last_[mission.parameters(i).name()] = read(i);
  }
  return last_;
}

double SimulatedSensor::read(int parameter) {
  constexpr double kSpikeChance = 0.3;
  const World& world = afflictions_->world;
  const pb::Mission& mission = world.scenario->mission;
  const pb::Parameter& settings = mission.parameters(parameter);
  const double sd = world.field.sd(parameter);
  const double noise_sd =
      settings.has_noise_sd() ? settings.noise_sd() : mission.truth().noise() * sd;
  double value =
      world.field.value(parameter, request_.position, request_.time_s) + noise_sd * rng_.normal();
  if (const auto spike = afflictions_->active(pb::Fault::SENSOR_SPIKE);
      spike && rng_.chance(kSpikeChance)) {
    value += size_of(*spike) * sd;
  }
  if (const auto drift = afflictions_->active(pb::Fault::SENSOR_DRIFT)) {
    value += size_of(*drift) * sd * (world.time_s() - drift->at_s()) / 3600;
  }
  return value;
}

}  // namespace flotilla
