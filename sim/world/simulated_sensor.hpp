#pragma once

#include <map>
#include <memory>

#include "core/sensor.hpp"
#include "sim/faults/fault_injector.hpp"

namespace flotilla {

/// Of a sound sensor, in the parameter's own units.
double noise_sd(const pb::Mission& mission, const Field& field, int parameter);

/// The true value, with the noise of a sound sensor.
double noisy_value(const pb::Mission& mission, const Field& field, int parameter,
                   const ReadRequest& request, Rng& rng);

/// Reads the true field, with noise and whatever faults it has.
class SimulatedSensor final : public Sensor {
 public:
  /// Bit i of `parameters` is set if it measures parameter i.
  SimulatedSensor(std::uint64_t parameters, std::shared_ptr<FaultInjector> injector, Rng rng)
      : parameters_(parameters), injector_(std::move(injector)), rng_(rng) {}

  void start(const ReadRequest& request) override { request_ = request; }
  std::optional<Result<Readings>> poll() override;

 private:
  /// What a sensor that lags was in when it was last read, and what it showed.
  struct Response {
    double time_s = 0;
    double water = 0;
    double shown = 0;
  };

  double read(int parameter);
  /// How far the sensor's response is from the true value.
  double lag_error(int parameter, double time_constant_s);

  std::uint64_t parameters_;
  std::shared_ptr<FaultInjector> injector_;
  Rng rng_;
  ReadRequest request_;
  Readings last_;
  std::map<int, Response> responses_;  ///< By parameter, while it lags.
};

}  // namespace flotilla
