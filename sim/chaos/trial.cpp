#include "sim/chaos/trial.hpp"

#include <vector>

#include "sim/chaos/protocol_checker.hpp"

namespace flotilla {
namespace {

using Checkers = std::vector<CheckerPointer>;

/// Shows the checkers all that goes into a machine and comes out of it.
class Tap final : public Machine {
 public:
  Tap(std::string address, std::unique_ptr<Machine> machine, const Checkers& checkers,
      std::function<void(std::string)> on_throw)
      : address_(std::move(address)),
        machine_(std::move(machine)),
        checkers_(checkers),
        on_throw_(std::move(on_throw)) {}

  void wake(double now_s, Effects& effects) override {
    watch(effects, [&] { machine_->wake(now_s, effects); });
  }

  void receive(Message& message, double now_s, Effects& effects) override {
    for (const auto& checker : checkers_) checker->received(address_, message);
    watch(effects, [&] { machine_->receive(message, now_s, effects); });
  }

 private:
  template <class Step>
  void watch(const Effects& effects, const Step& step) const {
    const std::size_t first = effects.messages.size();
    try {
      step();
    } catch (const std::exception& error) {  // Its supervisor would hide it.
      on_throw_(fmt::format("{} threw: {}", address_, error.what()));
      throw;
    }
    for (std::size_t i = first; i < effects.messages.size(); ++i) {
      for (const auto& checker : checkers_) checker->sent(address_, effects.messages[i]);
    }
  }

  std::string address_;
  std::unique_ptr<Machine> machine_;
  const Checkers& checkers_;
  std::function<void(std::string)> on_throw_;
};

/// Joins, drops and intruders act outside any one party's injector.
std::uint64_t faults_felt(const VirtualMission& mission, const pb::Record& record) {
  std::uint64_t felt = mission.world().faults_felt;
  for (const pb::Fault& fault : mission.world().faults) {
    const auto logged = [&](pb::Event::Kind kind) {
      return std::ranges::any_of(record.events(), [&](const pb::Event& event) {
        return event.kind() == kind && aims_at(fault, event.boat());
      });
    };
    if ((fault.kind() == pb::Fault::JOIN && logged(pb::Event::JOINED)) ||
        (fault.kind() == pb::Fault::DROP && logged(pb::Event::DROPPED)) ||
        (fault.kind() == pb::Fault::INTRUDER && fault.at_s() < mission.world().time_s())) {
      felt |= bit_of(fault.kind());
    }
  }
  return felt;
}

}  // namespace

Trial run_trial(const Scenario& scenario, const VirtualMission::Options& planted) {
  Trial trial;
  Checkers checkers;
  VirtualMission mission(scenario);
  for (const auto make :
       {sample_checker, lease_checker, safety_checker, limits_checker, separation_checker}) {
    checkers.push_back(make(mission, trial.violation));
  }
  VirtualMission::Options options = planted;
  options.wrap = [&](const std::string& address, std::unique_ptr<Machine> machine) {
    if (planted.wrap) machine = planted.wrap(address, std::move(machine));
    return std::make_unique<Tap>(address, std::move(machine), checkers, [&](std::string what) {
      if (!trial.violation)
        trial.violation = Violation{5, mission.world().time_s(), std::move(what)};
    });
  };
  const auto protocol = std::make_shared<ProtocolChecker>(scenario.mission);
  options.observer = protocol;
  options.ends_when_quiet = true;
  options.run_on = [&] { return std::ranges::any_of(checkers, &Checker::undecided); };
  options.give_up = [&] { return trial.violation || (planted.give_up && planted.give_up()); };

  const Result<pb::Record> outcome = mission.run(options);
  trial.record = mission.store().read().value();
  if (!outcome && !trial.violation)
    trial.violation = Violation{5, mission.world().time_s(), outcome.error().message};
  for (const auto& checker : checkers) checker->ended(trial.record);
  if (const auto breaches = protocol->violations(trial.record);
      !breaches.empty() && !trial.violation)
    trial.violation = breaches.front();
  trial.faults_felt = faults_felt(mission, trial.record);
  return trial;
}

Scenario shrink(Scenario scenario, const Violation& violation,
                const VirtualMission::Options& planted, const Judge& judge) {
  const auto shrink_list = [&](const auto& list_of) {
    bool shrank = false;
    for (int i = list_of(scenario.mission)->size() - 1; i >= 0; --i) {
      Scenario smaller = scenario;
      list_of(smaller.mission)->DeleteSubrange(i, 1);
      if (!VirtualMission::check(smaller)) continue;
      Trial trial = run_trial(smaller, planted);
      if (!trial.violation && judge) trial.violation = judge(smaller, trial.record);
      if (!trial.violation || !trial.violation->is_like(violation)) continue;
      scenario = std::move(smaller);
      shrank = true;
    }
    return shrank;
  };
  while (shrink_list([](pb::Mission& mission) { return mission.mutable_faults(); }) ||
         shrink_list([](pb::Mission& mission) { return mission.mutable_changes(); })) {
  }
  return scenario;
}

}  // namespace flotilla
