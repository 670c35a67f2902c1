#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include "app/config/prepare_scenario.hpp"
#include "app/shell/settings.hpp"
#include "sim/virtual_mission.hpp"

namespace flotilla::test {

/// A short mission, with further `key=value` settings.
inline Scenario mission_on(const Geography& geography, const std::vector<std::string>& settings) {
  std::vector<std::string> all = {"planner=thesis-coupled", "truth.count=1", "fleet.boats=3",
                                  "fleet.range_m=1500"};
  all.insert(all.end(), settings.begin(), settings.end());
  pb::Mission mission;
  for (const std::string& setting : all) {
    const std::size_t equals = setting.find('=');
    const Result<> set = set_key(setting.substr(0, equals), setting.substr(equals + 1), mission);
    EXPECT_TRUE(set) << set.error().message;
  }
  return prepare_scenario(mission, geography).value();
}

/// The same on the built-in lake.
inline Scenario small_mission(const std::vector<std::string>& settings = {}) {
  static const Geography geography = load_geography({}).value();
  return mission_on(geography, settings);
}

/// Changes the messages that go into and come out of a machine.
struct Meddler {
  std::function<void(Message&)> incoming = {};
  std::function<void(std::vector<Message>&)> outgoing = {};
};

inline MachineWrapper meddle_with(const std::string& target, const Meddler& meddler) {
  struct Meddled final : Machine {
    void wake(double now_s, Effects& effects) override {
      inner->wake(now_s, effects);
      if (meddler.outgoing) meddler.outgoing(effects.messages);
    }
    void receive(Message& message, double now_s, Effects& effects) override {
      if (meddler.incoming) meddler.incoming(message);
      inner->receive(message, now_s, effects);
      if (meddler.outgoing) meddler.outgoing(effects.messages);
    }
    std::unique_ptr<Machine> inner;
    Meddler meddler;
  };
  return [=](const std::string& address,
             std::unique_ptr<Machine> machine) -> std::unique_ptr<Machine> {
    if (address != target) return machine;
    auto meddled = std::make_unique<Meddled>();
    meddled->inner = std::move(machine);
    meddled->meddler = meddler;
    return meddled;
  };
}

}  // namespace flotilla::test
