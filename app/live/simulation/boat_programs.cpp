#include "app/live/simulation/boat_programs.hpp"

#include <csignal>
#include <map>

#include "app/shell/log.hpp"
#include "drivers/outside_planner/child_process.hpp"
#include "drivers/storage/files.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "sim/faults/fault_controller.hpp"
#include "sim/faults/fault_injector.hpp"
#include "sim/simulated_boat.hpp"

namespace flotilla {
namespace {

using pb::Fault;

struct Program {
  std::vector<std::string> variables;
  std::shared_ptr<FaultInjector> injector;
  std::shared_ptr<ChildProcess> process = {};
  int crashes = 0;
  bool is_stopped = false;
  bool has_ended = false;  ///< Of its own accord.
};

class ProgramRunner final : public Machine {
 public:
  ProgramRunner(BoatPrograms setup, std::map<std::string, Program> programs, World& world)
      : setup_(std::move(setup)), programs_(std::move(programs)), world_(world) {}

  void wake(double now_s, Effects& effects) override {
    constexpr double kPeriodS = 0.05;
    for (auto& [name, program] : programs_) supervise(name, program);
    effects.wake_at(now_s + kPeriodS);
    constexpr double kJoinWithinS = 60;
    started_s_ = started_s_.value_or(now_s);
    if (!setup_.has_joined && now_s > *started_s_ + kJoinWithinS)
      setup_.on_failure("no boat's program has joined; see docs/boat-protocol.md");
  }

  void receive(Message& message, double /*now_s*/, Effects& /*effects*/) override {
    const auto found = programs_.find(message.envelope.from());
    if (found == programs_.end()) return;
    FaultInjector& injector = *found->second.injector;
    message.envelope.has_heal() ? injector.heal(message.envelope.heal())
                                : injector.inject(message.envelope.fault());
  }

 private:
  void supervise(const std::string& name, Program& program) const {
    const FaultInjector& injector = *program.injector;
    const double time_s = world_.time_s();
    if (const int crashes = injector.count_begun(Fault::CRASH, time_s);
        std::exchange(program.crashes, crashes) != crashes) {
      program.process.reset();
      program.is_stopped = program.has_ended = false;
    }
    if (time_s < injector.joins_s() || injector.active(Fault::CRASH, time_s) || program.has_ended)
      return;
    if (!program.process) {
      auto started = ChildProcess::start(setup_.command, program.variables);
      program.has_ended = !started;
      if (!started) return log_warning(fmt::format("{}: {}", name, started.error().message));
      program.process = std::move(*started);
    }
    if (const bool is_paused = injector.active(Fault::PAUSE, time_s).has_value();
        std::exchange(program.is_stopped, is_paused) != is_paused)
      program.process->signal(is_paused ? SIGSTOP : SIGCONT);
    if (const auto ending = program.process->ending()) {
      log_info(fmt::format("The program of {} {}", name, *ending));
      program.has_ended = true;
      const auto has_ended = [](const auto& each) { return each.second.has_ended; };
      if (std::ranges::all_of(programs_, has_ended) &&
          !(setup_.has_joined && program.process->has_succeeded()))
        setup_.on_failure("every boat's program has ended; the last " + *ending);
    }
  }

  BoatPrograms setup_;
  std::map<std::string, Program> programs_;
  World& world_;
  std::optional<double> started_s_;
};

}  // namespace

Result<ActorSpec> run_programs(const BoatPrograms& programs, World& world) {
  const pb::FleetSettings& fleet = world.scenario->mission.fleet();
  std::map<std::string, Program> by_name;
  for (const pb::BoatSettings& boat : programs.boats) {
    for (const Fault& fault : world.faults) {
      if (aims_at(fault, boat.name()) &&
          fault_kind(fault.kind()).scope == FaultKind::Scope::kInside) {
        return invalid("{} cannot be applied to '{}', which is not one of Flotilla's own boats",
                       fault_name(fault.kind()), boat.name());
      }
    }
    const Point home = FLOTILLA_TRY(launch_point(boat, by_name.size(), world));
    const std::filesystem::path state = programs.folder / safe_file_name(boat.name());
    std::filesystem::create_directories(state);
    by_name[boat.name()] = {
        {"FLOTILLA_CONNECT=" + programs.url, "FLOTILLA_BOAT=" + boat.name(),
         "FLOTILLA_STATE=" + state.string(), fmt::format("FLOTILLA_HOME={},{}", home.x, home.y),
         fmt::format("FLOTILLA_RANGE_M={}", with_fleet_defaults(boat, fleet).range_m())},
        std::make_shared<FaultInjector>(world, boat.name())};
  }
  return ActorSpec{kBoatPrograms,
                   [programs, by_name, &world]() -> Result<std::unique_ptr<Machine>> {
                     return std::make_unique<ProgramRunner>(programs, by_name, world);
                   }};
}

}  // namespace flotilla
