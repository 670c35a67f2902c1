#include "app/live/boat_programs.hpp"

#include <csignal>
#include <map>

#include "app/shell/log.hpp"
#include "drivers/outside_planner/child_process.hpp"
#include "drivers/storage/files.hpp"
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
  ProgramRunner(const BoatPrograms& setup, std::map<std::string, Program> programs, World& world)
      : command_(setup.command),
        programs_(std::move(programs)),
        world_(world),
        on_all_ended_(setup.on_all_ended) {}

  void wake(double now_s, Effects& effects) override {
    constexpr double kPeriodS = 0.05;
    for (auto& [name, program] : programs_) tend(name, program);
    effects.wake_at(now_s + kPeriodS);
  }

  void receive(Message& message, double /*now_s*/, Effects& /*effects*/) override {
    const auto found = programs_.find(message.envelope.from());
    if (found == programs_.end()) return;
    FaultInjector& injector = *found->second.injector;
    message.envelope.has_heal() ? injector.heal() : injector.inject(message.envelope.fault());
  }

 private:
  void tend(const std::string& name, Program& program) const {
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
      auto started = ChildProcess::start(command_, program.variables);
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
      if (std::ranges::all_of(programs_, [](const auto& each) { return each.second.has_ended; }))
        on_all_ended_(*ending);
    }
  }

  std::string command_;
  std::map<std::string, Program> programs_;
  World& world_;
  std::function<void(const std::string&)> on_all_ended_;
};

}  // namespace

Result<ActorSpec> run_programs(const BoatPrograms& programs, World& world) {
  const pb::FleetSettings& fleet = world.scenario->mission.fleet();
  std::map<std::string, Program> by_name;
  for (const pb::BoatSettings& boat : programs.boats) {
    for (const Fault& fault : world.faults) {
      if (aims_at(fault, boat.name()) &&
          fault_kind(fault.kind()).site == FaultKind::Site::kInside) {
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
         fmt::format("FLOTILLA_RANGE_M={}", boat.has_range_m() ? boat.range_m() : fleet.range_m())},
        std::make_shared<FaultInjector>(world, boat.name())};
  }
  return ActorSpec{kBoatPrograms,
                   [programs, by_name, &world]() -> Result<std::unique_ptr<Machine>> {
                     return std::make_unique<ProgramRunner>(programs, by_name, world);
                   }};
}

}  // namespace flotilla
