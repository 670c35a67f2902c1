#pragma once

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
  double read(int parameter);

  std::uint64_t parameters_;
  std::shared_ptr<FaultInjector> injector_;
  Rng rng_;
  ReadRequest request_;
  Readings last_;
};

}  // namespace flotilla
