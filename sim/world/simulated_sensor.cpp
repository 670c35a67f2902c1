#include "sim/world/simulated_sensor.hpp"

#include <cmath>

#include "messages/mission/faults.hpp"

namespace flotilla {

double noise_sd(const pb::Mission& mission, const Field& field, int parameter) {
  const pb::Parameter& settings = mission.parameters(parameter);
  return settings.has_noise_sd() ? settings.noise_sd()
                                 : mission.truth().noise() * field.sd(parameter);
}

double noisy_value(const pb::Mission& mission, const Field& field, int parameter,
                   const ReadRequest& request, Rng& rng) {
  return field.value(parameter, request.position, request.time_s) +
         noise_sd(mission, field, parameter) * rng.normal();
}

std::optional<Result<Readings>> SimulatedSensor::poll() {
  if (injector_->active(pb::Fault::SENSOR_SILENT)) return {};
  if (injector_->active(pb::Fault::SENSOR_STUCK) && !last_.empty()) return last_;
  const pb::Mission& mission = injector_->world.scenario->mission;
  for (int i = 0; i < mission.parameters_size(); ++i) {
    if ((parameters_ >> i & 1) != 0) last_[mission.parameters(i).name()] = read(i);
  }
  return last_;
}

double SimulatedSensor::read(int parameter) {
  constexpr double kSpikeChance = 0.3;
  const World& world = injector_->world;
  const double sd = world.field.sd(parameter);
  double value = noisy_value(world.scenario->mission, world.field, parameter, request_, rng_);
  if (const auto spike = injector_->active(pb::Fault::SENSOR_SPIKE);
      spike && rng_.chance(kSpikeChance)) {
    value += size_of(*spike) * sd;
  }
  if (const auto drift = injector_->active(pb::Fault::SENSOR_DRIFT)) {
    value += size_of(*drift) * sd * (world.time_s() - drift->at_s()) / 3600;
  }
  if (const auto offset = injector_->active(pb::Fault::SENSOR_OFFSET))
    value += size_of(*offset) * sd;
  if (const auto lag = injector_->active(pb::Fault::SENSOR_LAG); lag && size_of(*lag) > 0) {
    value += lag_error(parameter, size_of(*lag));
  } else {
    responses_.clear();
  }
  return value;
}

// The exact first-order response to water that has changed steadily since the last reading.
double SimulatedSensor::lag_error(int parameter, double time_constant_s) {
  const double now_s = injector_->world.time_s();
  const double water = injector_->world.field.value(parameter, request_.position, request_.time_s);
  Response& last = responses_.try_emplace(parameter, Response{now_s, water, water}).first->second;
  const double periods = (now_s - last.time_s) / time_constant_s;
  const double missed_share = periods > 0 ? -std::expm1(-periods) / periods : 1;
  const double error =
      (last.shown - last.water) * std::exp(-periods) - (water - last.water) * missed_share;
  last = {now_s, water, water + error};
  return error;
}

}  // namespace flotilla
