#include "app/live/serve.hpp"

#include "actors/coordinator/planning/planning_setup.hpp"
#include "app/config/earlier_samples.hpp"
#include "app/config/mission_folder.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/live/simulation/live_simulation.hpp"
#include "app/live/storage/mission_storage.hpp"
#include "app/live/storage/recovery.hpp"
#include "app/live/storage/resume_mission.hpp"
#include "app/outputs/summary/mission_summary.hpp"
#include "app/shell/log.hpp"
#include "app/verdict/expectations.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/storage/mission_database.hpp"
#include "drivers/zmq/zmq_transport.hpp"
#include "messages/mission/faults.hpp"
#include "planners/registry.hpp"
#include "sim/world/simulated_stations.hpp"

namespace flotilla::live {
namespace {

/// What a coordinator saw of the guarantees while it led.
struct Findings {
  std::vector<Violation> violations = {};
  Verdict checks = {};
};

class Server {
 public:
  Server(const Request& request, std::unique_ptr<MissionStorage> storage)
      : request_(request),
        folder_(request.folder),
        time_scale_(request.time_scale.value_or(1)),
        storage_(std::move(storage)),
        process_(request.interrupted) {}

  Result<Outcome> run() {
    FLOTILLA_TRY(open_mission());
    auto& simulation =
        process_.keep(std::make_shared<LiveSimulation>(request_, scenario_, process_));
    const bool leads = storage_->await_lead(process_);
    FLOTILLA_TRY(storage_->copy_to_folder());
    if (!leads) return write_results({}, {});
    const pb::MissionState state = FLOTILLA_TRY(stored_state());
    if (state.stage() == pb::FINISHED) {
      return Outcome{
          fmt::format("The mission in {} is finished. `flotilla export` refreshes its outputs.\n",
                      folder_.string())};
    }

    const std::shared_ptr<Store> store = FLOTILLA_TRY(storage_->open_store());
    CoordinatorSetup setup = coordinator_setup(store);
    log_info(fmt::format("{} mission {}, listening on {}", is_new_ ? "Starting" : "Resuming",
                         scenario_->id, request_.listen_url));
    PlanningSetup planning = planning_setup(*scenario_);
    planning.fallback = Choice{planner_for(PlannerRole::kFallback).name};
    FLOTILLA_TRY(simulation.start(std::move(setup), planning, state.time_s()));
    if (listener_) process_.router().add_listener(listener_, is_for_coordinator);
    const LiveMission mission{scenario_, folder_, process_.rpc(), request_.until_home,
                              simulation.coordinator_is_simulated()};
    for (const auto& extension : extensions_) FLOTILLA_TRY(extension->start(mission));
    Result<> ending = process_.run();
    for (const auto& extension : extensions_) extension->stop();
    Result<Findings> findings = check_and_store(simulation, *store);
    storage_->close_store();
    Outcome outcome =
        FLOTILLA_TRY(write_results(std::move(ending), FLOTILLA_TRY(std::move(findings))));
    outcome.extensions = std::move(extensions_);
    return outcome;
  }

 private:
  /// Whatever can be refused is settled before anything is written.
  Result<> open_mission() {
    const std::optional<StoredMission> stored = FLOTILLA_TRY(storage_->find_mission());
    if (request_.recover && stored)
      return invalid("{} holds a mission; leave out --recover to resume it", stored->place);
    is_new_ = !stored && !request_.recover;
    if (stored) FLOTILLA_TRY(take_scenario(*stored));
    if (is_new_) FLOTILLA_TRY(make_scenario());

    if (stored) lock_ = FLOTILLA_TRY(lock_folder(folder_));
    FLOTILLA_TRY(open_listeners());
    if (!stored) FLOTILLA_TRY(is_new_ ? create_database() : recover_database());

    // Of two coordinators that start a mission on one store at once, the second stands by.
    const StoredMission held = FLOTILLA_TRY(storage_->adopt_folder()).value();
    if (held.spec.mission_id() == scenario_->id || !std::exchange(is_new_, false)) return {};
    std::filesystem::remove(MissionDatabase::file_in(folder_));
    return take_scenario(held);
  }

  Result<> take_scenario(const StoredMission& stored) {
    scenario_ = std::make_shared<const Scenario>(
        FLOTILLA_TRY(stored_scenario(stored.spec, stored.place, request_.mission)));
    return {};
  }

  Result<> make_scenario() {
    pb::Mission asked = request_.mission;
    asked.mutable_fleet()->set_boats(asked.fleet().has_boats() ? asked.fleet().boats() : 0);
    Scenario scenario = FLOTILLA_TRY(load_scenario(asked, request_.mission_file, request_.note));
    for (const pb::Fault& fault : scenario.mission.faults()) {
      if (!fault_kind(fault.kind()).is_live())
        return invalid("the fault {} exists only in virtual time", fault_name(fault.kind()));
    }
    scenario.id = fmt::format("{:016x}", entropy());
    scenario.started_utc_s = process_.host().clock().utc_s();
    scenario_ = std::make_shared<const Scenario>(std::move(scenario));
    return {};
  }

  Result<> open_listeners() {
    std::optional<KeyFolder> keys;
    if (request_.keys) keys.emplace(*request_.keys);
    if (request_.keys && !request_.boat_program.empty())
      return invalid(
          "boats that --boat-program starts have no keys; listen on loopback, with none");
    listener_ = FLOTILLA_TRY(listen_on(request_.listen_url, keys));
    if (request_.open_extensions) extensions_ = FLOTILLA_TRY(request_.open_extensions());
    // A standby must drop what it is sent, or it would obey old commands when it takes over.
    if (storage_->is_shared() || request_.recover)
      process_.router().add_listener(std::exchange(listener_, nullptr), is_for_recovery);
    return {};
  }

  Result<> create_database() {
    const pb::Record earlier =
        starting_readings(*scenario_, FLOTILLA_TRY(read_earlier_tables(*scenario_, request_.note)));
    lock_ = FLOTILLA_TRY(claim_mission_folder(folder_, false));
    return MissionDatabase::create(folder_, to_mission_spec(*scenario_), earlier);
  }

  Result<> recover_database() {
    lock_ = FLOTILLA_TRY(claim_mission_folder(folder_, false));
    const RecoveredMission recovered = FLOTILLA_TRY(recover_mission(process_, *request_.recover));
    time_scale_ = request_.time_scale.value_or(recovered.time_scale);
    FLOTILLA_TRY(take_scenario({recovered.spec, "the boats"}));
    return MissionDatabase::create(folder_, to_mission_spec(*scenario_), recovered.record);
  }

  [[nodiscard]] Result<pb::MissionState> stored_state() const {
    const pb::Record record = FLOTILLA_TRY(read_folder(folder_));
    for (const pb::Member& boat : record.members()) {
      if (boat.report().real() && time_scale_ != 1)
        return invalid("--time-scale must be 1: '{}' is a real boat", boat.name());
    }
    return record.state();
  }

  CoordinatorSetup coordinator_setup(std::shared_ptr<Store> store) {
    return {.scenario = scenario_,
            .store = std::move(store),
            .clock = &process_.host().clock(),
            .time_scale = std::make_shared<double>(time_scale_),
            .until_home = request_.until_home,
            .on_event = request_.on_event,
            .on_warning = log_warning,
            .on_end = [this](Result<> outcome) { process_.end(std::move(outcome)); }};
  }

  /// Call while this coordinator still leads, so that a standby or a later export has the checks.
  Result<Findings> check_and_store(const LiveSimulation& simulation, Store& store) const {
    Result<pb::Record> stored = store.read();
    const pb::Record record = stored ? std::move(*stored) : FLOTILLA_TRY(read_folder(folder_));
    const LiveEvidence evidence = simulation.evidence(record);
    Findings findings{.violations = find_violations(evidence)};
    findings.checks = check_guarantees(evidence, findings.violations);
    if (findings.checks.empty()) return findings;
    pb::Record changes;
    changes.set_epoch(record.epoch());
    *changes.mutable_state() = record.state();
    set_stored_checks(findings.checks, *changes.mutable_state());
    if (const Result<> committed = store.commit(changes); !committed)
      log_warning("The verdict is not stored: " + committed.error().message);
    return findings;
  }

  Result<Outcome> write_results(Result<> ending, Findings findings) {
    Outcome outcome{.ending = std::move(ending), .record = FLOTILLA_TRY(read_folder(folder_))};
    outcome.violations = std::move(findings.violations);
    if (!findings.checks.empty())
      set_stored_checks(findings.checks, *outcome.record.mutable_state());
    const auto conclude = [&](std::span<const Score> scores, Summary& summary) {
      judge(scores, outcome, summary);
    };
    outcome.summary =
        FLOTILLA_TRY(write_outputs(folder_, *scenario_, outcome.record, {.conclude = conclude}));
    return outcome;
  }

  void judge(std::span<const Score> scores, Outcome& outcome, Summary& summary) const {
    const pb::Record& record = outcome.record;
    if (record.state().stage() != pb::FINISHED) {
      add_verdict(stored_checks(record), summary);
      summary.warn("The mission is not finished. The same command resumes it.");
      return;
    }
    if (const auto lost =
            std::ranges::count(record.members(), pb::Member::LOST, &pb::Member::presence);
        lost > 0) {
      summary.warn(fmt::format(
          "Boats lost: {}. `flotilla export --journal` adds any samples that they still hold.",
          lost));
    }
    outcome.verdict = stored_checks(record);
    std::ranges::move(check_expectations(*scenario_, record, scores),
                      std::back_inserter(outcome.verdict));
    add_verdict(outcome.verdict, summary);
  }

  const Request& request_;
  std::filesystem::path folder_;
  double time_scale_;
  std::shared_ptr<void> lock_;
  std::unique_ptr<MissionStorage> storage_;
  std::shared_ptr<const Scenario> scenario_;
  bool is_new_ = false;
  LiveProcess process_;
  std::shared_ptr<Transport> listener_;  ///< Until the router has it.
  Extensions extensions_;
};

}  // namespace

Result<Outcome> serve(const Request& request) {
  auto storage = request.store_url.empty()
                     ? folder_storage(request.folder)
                     : FLOTILLA_TRY(postgres_storage(request.store_url, request.folder));
  return Server(request, std::move(storage)).run();
}

}  // namespace flotilla::live
