#pragma once

#include "actors/runtime/machine.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// Holds a boat's key, and during each `intruder` fault poses as the target and as an operator.
/// Only for virtual time.
class Intruder final : public Machine {
 public:
  static constexpr const char* kKey = "intruder";

  explicit Intruder(const Scenario& scenario) : scenario_(scenario) {}

  void wake(double now_s, Effects& effects) override;
  void receive(Message& /*message*/, double /*now_s*/, Effects& /*effects*/) override {}

 private:
  const Scenario& scenario_;
};

}  // namespace flotilla
