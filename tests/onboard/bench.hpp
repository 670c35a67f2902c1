#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "drivers/serial/port.hpp"
#include "sim/faults/fault_injector.hpp"

namespace flotilla::test {

class ManualClock final : public Clock {
 public:
  double now_s = 0;

  [[nodiscard]] double monotonic_s() const override { return now_s; }
  [[nodiscard]] double utc_s() const override { return now_s; }
};

/// The device's end of a line.
struct Wire {
  std::vector<Chunk> waiting;
  std::function<void(std::string_view)> device = [](std::string_view) {};

  void say(std::string bytes, int source = 0) { waiting.push_back({std::move(bytes), source}); }
};

class WirePort final : public Port {
 public:
  explicit WirePort(Wire& wire) : wire_(wire) {}

  Result<std::vector<Chunk>> read() override { return std::exchange(wire_.waiting, {}); }
  void write(std::string_view bytes) override { wire_.device(bytes); }

 private:
  Wire& wire_;
};

/// The simulator's world on a square pond about the origin, with one parameter, "ph".
class SimulatedPond {
 public:
  explicit SimulatedPond(const Clock& clock) : world_(scenario(), clock, {}, false) {}

  [[nodiscard]] const Workspace& water() const { return world_.scenario->water(); }
  std::shared_ptr<FaultInjector> injector() {
    return std::make_shared<FaultInjector>(world_, "boat");
  }

 private:
  static std::shared_ptr<const Scenario> scenario() {
    const Path shore = {{-300, -300}, {300, -300}, {300, 300}, {-300, 300}};
    const Geography geography{
        SurveyArea::of_water(*WaterMap::build({.water = {{shore}}, .shore_margin_m = 5})),
        std::make_shared<std::vector<Raster>>()};
    pb::Mission mission;
    mission.add_parameters()->set_name("ph");
    mission.mutable_truth()->set_period_s(1000);
    return std::make_shared<const Scenario>(Scenario{"test", 0, mission, geography});
  }

  World world_;
};

}  // namespace flotilla::test
