#include "sim/virtual_mission.hpp"

#include "core/check.hpp"
#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/wire/wire.hpp"
#include "sim/faults/intruder.hpp"
#include "sim/faults/schedule.hpp"
#include "sim/simulated_coordinator.hpp"
#include "sim/world/simulated_stations.hpp"

namespace flotilla {

Result<> VirtualMission::check(const Scenario& scenario) {
  std::vector<std::string> names;
  for (const pb::BoatSettings& boat : hosted_boats(scenario.mission)) names.push_back(boat.name());
  if (names.empty()) return invalid("a simulated mission needs at least one boat");
  names.emplace_back(kCoordinator);
  for (const pb::Fault& fault : scenario.mission.faults()) {
    if (const auto unknown = first_unmatched(fault.target(), names))
      return unknown_name("fault target", *unknown, names);
  }
  for (const pb::Change& change : scenario.mission.changes()) {
    if (change.has_boat() && std::ranges::count(names, change.boat()) == 0)
      return unknown_name("boat of a change", change.boat(), names);
    const auto releases = [&](const pb::Change& later) {
      return later.boat() == change.boat() && later.at_s() > change.at_s() &&
             later.kind() != pb::Change::HOLD;
    };
    if (change.kind() == pb::Change::HOLD &&
        std::ranges::none_of(scenario.mission.changes(), releases)) {
      return invalid("'{}' is held at {:g} s and never resumed, so the mission could not end",
                     change.boat(), change.at_s());
    }
  }
  return {};
}

VirtualMission::VirtualMission(const Scenario& scenario)
    : host_(Host::Time::kVirtual),
      world_(std::make_shared<Scenario>(scenario), host_.clock(), {}, false),
      store_(std::make_shared<MemoryStore>()),
      network_(host_, world_.rng("network", "")),
      fleet_(host_),
      outsiders_(host_) {
  fleet_.add_uplink(network_.client({"fleet"}));
  outsiders_.add_uplink(network_.client({kOutsider, Sender::Role::kBoat, Intruder::kKey}));
}

VirtualMission::~VirtualMission() { host_.stop(); }

Result<pb::Record> VirtualMission::run(const Options& options) {
  FLOTILLA_TRY(check(*world_.scenario));
  if (std::ranges::any_of(world_.faults, restores_store)) store_->keep_backups();
  FLOTILLA_TRY(store_->commit(starting_readings(*world_.scenario, options.earlier)));
  FLOTILLA_TRY(launch_fleet(options));

  const auto start = [this, &options](std::shared_ptr<Store> store) {
    start_coordinator(std::move(store), options);
  };
  if (std::ranges::count(world_.faults, pb::Fault::FAILOVER, &pb::Fault::kind) > 0) {
    shared_store_.emplace(store_, host_, world_, start);
  } else {
    start(store_);
  }

  double limit_s = 0;
  double progress_s = 0;
  host_.run_until([&] {
    const double time_s = host_.clock().monotonic_s();
    if (options.on_progress && time_s >= progress_s) {
      options.on_progress(time_s);
      progress_s = time_s + 60;
    }
    if (time_s > limit_s) limit_s = time_limit_s(options.ends_when_quiet);
    if (options.give_up && options.give_up()) return true;
    return (outcome_ && !(*outcome_ && options.run_on && options.run_on())) || time_s > limit_s;
  });
  host_.stop();
  if (!outcome_) return failed("the mission had not ended after {:.0f} s", world_.time_s());
  FLOTILLA_TRY(*outcome_);
  return store_->read();
}

void VirtualMission::start_coordinator(std::shared_ptr<Store> store, const Options& options) {
  if (options.wrap_store) store = options.wrap_store(store);
  MessageRouter& shore = shores_.emplace_back(host_);
  const std::shared_ptr<Transport> listener = network_.server();
  shore.add_listener(listener, is_for_coordinator);
  const auto on_end = [this, &shore, listener](Result<> end) {
    if (&shore != &shores_.back()) return listener->close();
    outcome_ = std::move(end);
  };
  const auto fleet_size = static_cast<double>(boats_.size());
  const CoordinatorSetup setup{.scenario = world_.scenario,
                               .store = std::move(store),
                               .until_home = true,
                               .on_event = options.on_event,
                               .on_end = on_end};
  const CoordinatorSimulation simulation{.plan_latency_s = 0.1 + 0.01 * fleet_size,
                                         .commit_latency_s = 0.05,
                                         .wrap = options.wrap,
                                         .on_crash = [this](auto kind) { restore_store(kind); },
                                         .observer = options.observer};
  spawn(simulated_coordinator(setup, planning_setup(*world_.scenario), world_, simulation), shore);
}

void VirtualMission::restore_store(pb::Fault::Kind crash) {
  const double time_s = world_.time_s();
  for (const pb::Fault& fault : world_.faults) {
    if (fault.kind() != crash || !restores_store(fault) || !is_active(fault, time_s)) continue;
    store_->restore(crash == pb::Fault::STORE_LOST ? -kNever : time_s - size_of(fault));
    if (store_->read()->has_state()) return;
    // As `serve --recover` does, it starts from the boats' time.
    pb::Record recovered;
    recovered.mutable_state()->set_time_s(time_s);
    recovered.mutable_state()->set_utc_s(host_.clock().utc_s());
    FLOTILLA_CHECK(store_->commit(recovered).has_value());
    return;
  }
}

Result<> VirtualMission::launch_fleet(const Options& options) {
  const pb::Mission& mission = world_.scenario->mission;
  for (const pb::BoatSettings& settings : hosted_boats(mission)) {
    const LaunchRequest order{.settings = settings,
                              .slot = static_cast<std::uint32_t>(boats_.size()),
                              .journal = std::make_shared<MemoryFile>(),
                              .draw_id = world_.rng("identity", settings.name()),
                              .wrap = options.wrap,
                              .helm = options.helm};
    boats_.push_back(FLOTILLA_TRY(launch_boat(order, world_, fleet_)));
  }
  if (std::ranges::count(mission.faults(), pb::Fault::INTRUDER, &pb::Fault::kind) > 0) {
    outsiders_.spawn({Intruder::kKey, [this]() -> Result<std::unique_ptr<Machine>> {
                        return std::make_unique<Intruder>(*world_.scenario);
                      }});
  }
  return {};
}

/// Far beyond any honest mission, so that a planner that never lets go cannot hang the run.
double VirtualMission::time_limit_s(bool ends_when_quiet) const {
  const pb::Mission& mission = world_.scenario->mission;
  double range_m = mission.fleet().range_m();
  double speed_mps = mission.fleet().speed_mps();
  for (const pb::BoatSettings& boat : mission.boats()) {
    range_m = std::max(range_m, boat.range_m());
    if (boat.has_speed_mps()) speed_mps = std::min(speed_mps, boat.speed_mps());
  }
  const double one_battery_s = range_m / speed_mps + 1000 * (mission.fleet().dwell_s() + 1);
  const pb::FleetSettings& fleet = mission.fleet();
  const double sorties = std::max(fleet.sorties(), 1U) * std::max(fleet.days(), 1U);
  const double last_change_s = mission.changes().empty() ? 0 : mission.changes().rbegin()->at_s();
  constexpr double kDayS = 86'400;
  constexpr double kTurnAtDockS = 300;
  const double waits_s = last_arrival_s(mission) + last_change_s + mission.duration_s() +
                         mission.link().grace_s() + fleet.days() * kDayS +
                         sorties * (fleet.recharge_s() + kTurnAtDockS * fleet.boats());
  constexpr double kQuietBatteries = 4;
  const double quiet_s =
      kQuietBatteries * range_m / speed_mps + fleet.dwell_s() + mission.link().home_after_s();
  return waits_s + std::min(sorties * 20 * one_battery_s,
                            ends_when_quiet ? store_->last_sample_s() + quiet_s : kNever);
}

}  // namespace flotilla
