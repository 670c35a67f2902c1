#include "app/chaos/live_trial.hpp"

#include <algorithm>

#include "app/live/serve.hpp"
#include "sim/chaos/fault_draw.hpp"
#include "sim/world/world.hpp"

namespace flotilla::chaos {
namespace {

namespace fs = std::filesystem;
using pb::Fault;

/// Chance seldom lines up the faults that put each rule of the boat protocol to the test. So every
/// boat is cut off for longer than its lease, and is killed while it holds unacknowledged entries.
std::vector<Fault> drill(const pb::Mission& mission, double time_scale) {
  constexpr double kStartUpS = 3;  // On the wall clock.
  const double lease_s = Timing(mission.link(), time_scale).lease_s * time_scale;
  const double span_s = mission.fleet().range_m() / mission.fleet().speed_mps();
  std::vector<Fault> faults;
  const auto add = [&](Fault::Kind kind, const std::string& target, double at_s, double for_s) {
    Fault& fault = faults.emplace_back();
    fault.set_kind(kind);
    if (!target.empty()) fault.set_target(target);
    fault.set_at_s(std::round(at_s));
    fault.set_for_s(std::round(for_s));
    return end_of(fault);
  };
  // A boat may be late to start, or log nothing on a long leg, so once is not enough.
  constexpr int kRounds = 2;
  double start_s = kStartUpS * time_scale;
  for (int round = 0; round < kRounds; ++round) {
    const double healed_s = add(Fault::PARTITION, "", start_s, 2 * lease_s);
    const double logging_s = std::max(lease_s, span_s / 10);
    // It must be back before the disk is, or what the coordinator holds would be acknowledged.
    add(Fault::CRASH, "", healed_s + lease_s + logging_s, lease_s / 4);
    start_s = add(Fault::DISK_FULL, kCoordinator, healed_s + lease_s,
                  logging_s + lease_s / 4 + kStartUpS * time_scale) +
              lease_s;
  }
  return faults;
}

std::vector<Fault> drawn_faults(const Scenario& scenario, const Request::Live& live) {
  std::vector<Fault> faults = drill(scenario.mission, live.time_scale);
  const double drilled_s = end_of(faults.back());
  for (Fault& fault : draw_faults(scenario)) {
    const FaultKind& kind = fault_kind(fault.kind());
    const bool applies = live.boat_program.empty() || fault.target() == kCoordinator ||
                         kind.scope != FaultKind::Scope::kInside;
    // They begin after the drill, which they would otherwise spoil.
    fault.set_at_s(drilled_s + std::round(fault.at_s() / 2));
    if (kind.is_live() && applies) faults.push_back(std::move(fault));
  }
  return faults;
}

/// A folder that only this user can enter, and that goes with the last pointer to it.
Result<std::shared_ptr<fs::path>> temporary_folder() {
  std::string name = fs::temp_directory_path() / "flotilla-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) return failed("cannot make a folder like {}", name);
  return std::shared_ptr<fs::path>(new fs::path(name), [](fs::path* folder) {
    std::error_code ignored;
    fs::remove_all(*folder, ignored);
    delete folder;
  });
}

}  // namespace

Result<SeedOutcome> run_live(const Request& request, const Scenario& scenario) {
  constexpr double kGraceS = 3;
  const auto scratch = FLOTILLA_TRY(temporary_folder());
  const std::uint64_t seed = scenario.mission.seed();
  live::Request serving{.mission = request.mission,
                        .mission_file = request.mission_file,
                        .folder = request.folder.value_or(*scratch) / fmt::format("seed-{}", seed),
                        .listen_url = "ipc://" + (*scratch / "coordinator").string(),
                        .time_scale = request.live->time_scale,
                        .simulate = true,
                        .until_home = true,
                        .boat_program = request.live->boat_program,
                        .interrupted = request.live->interrupted};
  pb::Mission& mission = serving.mission;
  mission.set_seed(seed);
  mission.mutable_fleet()->set_boats(scenario.mission.fleet().boats());
  if (!mission.link().has_grace_s()) mission.mutable_link()->set_grace_s(kGraceS);
  if (request.draw_faults) {
    for (Fault& fault : drawn_faults(scenario, *request.live))
      *mission.add_faults() = std::move(fault);
  }
  if (fs::exists(serving.folder))
    return invalid("{} already exists; choose another --out", serving.folder.string());

  const live::Outcome served = FLOTILLA_TRY(live::serve(serving));
  if (serving.interrupted()) return failed("interrupted");
  SeedOutcome outcome;
  for (const Fault& fault : mission.faults()) outcome.injected.push_back(fault.kind());
  for (const Fault& fault : served.record.state().faults()) outcome.fired |= bit_of(fault.kind());
  std::ranges::copy_if(
      served.verdict, std::back_inserter(outcome.expectations), [](const Check& check) {
        return pb::Expectations::descriptor()->FindFieldByName(check.name) != nullptr;
      });
  const double time_s = served.record.state().time_s();
  if (!served.violations.empty()) {
    outcome.violation = std::ranges::min(served.violations, {}, &Violation::time_s);
  } else if (!served.ending) {
    outcome.violation = Violation{5, time_s, served.ending.error().message};
  } else {
    outcome.violation = first_miss(served.verdict, time_s);
  }
  return outcome;
}

}  // namespace flotilla::chaos
