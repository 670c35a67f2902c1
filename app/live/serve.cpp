#include "app/live/serve.hpp"

#include <atomic>

#include "actors/coordinator/planning_setup.hpp"
#include "app/config/earlier_samples.hpp"
#include "app/config/mission_folder.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/live/boat_launcher.hpp"
#include "app/live/boat_programs.hpp"
#include "app/live/recovery.hpp"
#include "app/live/resume_mission.hpp"
#include "app/live/standby.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "app/shell/log.hpp"
#include "app/verdict/expectations.hpp"
#include "app/verdict/live_guarantees.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/zmq/zmq_transport.hpp"
#include "messages/faults.hpp"
#include "planners/registry.hpp"
#include "sim/simulated_coordinator.hpp"
#include "sim/world/simulated_stations.hpp"

namespace flotilla::live {
namespace {

namespace fs = std::filesystem;

class Server {
 public:
  explicit Server(const Request& request)
      : request_(request), folder_(request.folder), time_scale_(request.time_scale.value_or(1)) {}

  Result<Outcome> run() {
    FLOTILLA_TRY(open_mission());
    protocol_ = std::make_shared<ProtocolChecker>(scenario_->mission);
    const bool leads = !postgres_ || await_lead(*postgres_, process_);
    if (postgres_) FLOTILLA_TRY(copy_to_folder(*postgres_, folder_));
    if (!leads) return write_results({}, false);
    const pb::MissionState state = FLOTILLA_TRY(stored_state());
    if (state.stage() == pb::FINISHED) {
      return Outcome{
          fmt::format("The mission in {} is finished. `flotilla export` refreshes its outputs.\n",
                      folder_.string())};
    }

    database_ = FLOTILLA_TRY(MissionDatabase::open_for_writing(folder_));
    log_info(fmt::format("{} mission {}, listening on {}", is_new_ ? "Starting" : "Resuming",
                         scenario_->id, request_.listen_url));
    FLOTILLA_TRY(start_actors(state.time_s()));
    if (listener_) process_.router().add_listener(listener_, is_for_coordinator);
    for (const auto& extension : extensions_)
      FLOTILLA_TRY(extension->start({scenario_, folder_, process_.rpc()}));
    Result<> ending = process_.run();
    extensions_.clear();
    close_store();
    return write_results(std::move(ending), true);
  }

 private:
  /// Whatever can be refused is settled before anything is written.
  Result<> open_mission() {
    const bool has_database = fs::exists(MissionDatabase::file_in(folder_));
    std::optional<pb::MissionSpec> stored;
    if (!request_.store_url.empty()) {
      postgres_ = FLOTILLA_TRY(PostgresStore::open(request_.store_url));
      stored = FLOTILLA_TRY(postgres_->mission_spec());
    }
    const bool is_shared = stored.has_value();
    if (has_database && !stored)
      stored = FLOTILLA_TRY(FLOTILLA_TRY(MissionDatabase::open(folder_))->mission_spec());
    if (request_.recover && stored)
      return invalid("{} holds a mission; leave out --recover to resume it",
                     is_shared ? postgres_->label() : folder_.string());
    is_new_ = !stored && !request_.recover;
    if (stored)
      FLOTILLA_TRY(take_scenario(*stored, is_shared ? postgres_->label() : folder_.string()));
    if (is_new_) FLOTILLA_TRY(make_scenario());

    if (stored) lock_ = FLOTILLA_TRY(lock_folder(folder_));
    if (is_shared) FLOTILLA_TRY(check_may_replace(folder_, *postgres_));
    FLOTILLA_TRY(open_listeners());
    if (!stored) FLOTILLA_TRY(create_database());
    return postgres_ && !is_shared ? share_database() : Result<>{};
  }

  Result<> take_scenario(const pb::MissionSpec& spec, const std::string& place) {
    scenario_ = std::make_shared<const Scenario>(
        FLOTILLA_TRY(stored_scenario(spec, place, request_.mission)));
    return {};
  }

  Result<> make_scenario() {
    pb::Mission asked = request_.mission;
    asked.mutable_fleet()->set_boats(asked.fleet().has_boats() ? asked.fleet().boats() : 0);
    Scenario scenario = FLOTILLA_TRY(load_scenario(asked, request_.mission_file));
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
    if (postgres_ || request_.recover)
      process_.router().add_listener(std::exchange(listener_, nullptr), is_for_recovery);
    return {};
  }

  Result<> create_database() {
    if (is_new_) {
      const pb::Record earlier = starting_readings(
          *scenario_, FLOTILLA_TRY(read_earlier_tables(*scenario_, request_.note)));
      lock_ = FLOTILLA_TRY(claim_mission_folder(folder_, false));
      return MissionDatabase::create(folder_, to_mission_spec(*scenario_), earlier);
    }
    lock_ = FLOTILLA_TRY(claim_mission_folder(folder_, false));
    const RecoveredMission recovered = FLOTILLA_TRY(recover_mission(process_, *request_.recover));
    time_scale_ = request_.time_scale.value_or(recovered.time_scale);
    FLOTILLA_TRY(take_scenario(recovered.spec, "the boats"));
    return MissionDatabase::create(folder_, to_mission_spec(*scenario_), recovered.record);
  }

  /// Moves the folder's mission to PostgreSQL, unless another coordinator has just started one.
  Result<> share_database() {
    FLOTILLA_TRY(
        postgres_->create(to_mission_spec(*scenario_),
                          FLOTILLA_TRY(FLOTILLA_TRY(MissionDatabase::open(folder_))->read())));
    const pb::MissionSpec shared = FLOTILLA_TRY(postgres_->mission_spec()).value();
    if (shared.mission_id() == scenario_->id || !std::exchange(is_new_, false)) return {};
    fs::remove(MissionDatabase::file_in(folder_));
    return take_scenario(shared, postgres_->label());
  }

  [[nodiscard]] Result<pb::MissionState> stored_state() const {
    const pb::Record record = FLOTILLA_TRY(FLOTILLA_TRY(MissionDatabase::open(folder_))->read());
    for (const pb::Member& boat : record.members()) {
      if (boat.report().real() && time_scale_ != 1)
        return invalid("--time-scale must be 1: '{}' is a real boat", boat.name());
    }
    return record.state();
  }

  /// A mission that might be real gets the bare coordinator, which no fault can touch.
  /// Only boats that say they are simulated go through the simulated link.
  Result<> start_actors(double time_s) {
    const pb::Mission& mission = scenario_->mission;
    CoordinatorSetup setup{
        .scenario = scenario_,
        .store = postgres_ ? mirrored(postgres_, database_) : database_,
        .clock = &process_.host().clock(),
        .time_scale = std::make_shared<double>(time_scale_),
        .until_home = request_.until_home,
        .on_event =
            [this](const pb::Event& event) {
              if (event.kind() == pb::Event::JOINED || event.kind() == pb::Event::REJOINED)
                has_joined_ = true;
              if (request_.on_event) request_.on_event(event);
            },
        .on_warning = log_warning,
        .on_end = [this](Result<> outcome) { process_.end(std::move(outcome)); }};
    PlanningSetup planning = planning_setup(*scenario_);
    planning.fallback = Choice{planner_for(PlannerRole::kFallback).name};
    BoatLauncher& launcher =
        process_.keep(std::make_shared<BoatLauncher>(process_, scenario_, folder_ / "boats", true));

    std::vector<pb::BoatSettings> boats = hosted_boats(mission);
    if (!request_.boat_program.empty())
      FLOTILLA_TRY(
          start_programs(std::exchange(boats, {}), launcher.open_world(time_s, time_scale_)));
    // Those that an operator added before a restart.
    for (const std::string& added : FLOTILLA_TRY(BoatLauncher::stored_boats(folder_ / "boats")))
      boats.push_back(boat_settings(mission, added));
    if (request_.simulate || !boats.empty() || !programs_.empty() || !mission.faults().empty() ||
        time_scale_ != 1) {
      spawn(simulated_coordinator(std::move(setup), planning,
                                  launcher.open_world(time_s, time_scale_),
                                  {.observer = protocol_, .programs = programs_}),
            process_.router());
    } else {
      spawn(hosting_simulated_boats(std::move(setup), planning, protocol_), process_.router());
    }
    for (std::uint32_t slot = 0; slot < boats.size(); ++slot)
      FLOTILLA_TRY(launcher.launch(boats[slot], slot));
    launcher.accept_joins();
    return {};
  }

  Result<> start_programs(std::vector<pb::BoatSettings> boats, World& world) {
    if (boats.empty()) return invalid("--boat-program needs --boats N");
    for (const pb::BoatSettings& boat : boats) programs_.insert(boat.name());
    const auto on_failure = [this](const std::string& cause) { process_.end(failed("{}", cause)); };
    process_.router().spawn(FLOTILLA_TRY(
        run_programs({request_.boat_program, request_.listen_url, fs::absolute(folder_ / "boats"),
                      std::move(boats), has_joined_, on_failure},
                     world)));
    return {};
  }

  void close_store() {
    if (const Result<> folded = database_->leave_wal_mode(); !folded) {
      log_warning(folded.error().message +
                  "; while another program has it open, copy mission.db-wal with it");
    }
    if (!postgres_) return;
    const Result<> closed =
        postgres_->give_up_lead().and_then([&] { return copy_to_folder(*postgres_, folder_); });
    if (!closed) log_warning("the outputs are from the local copy: " + closed.error().message);
  }

  Result<Outcome> write_results(Result<> ending, bool has_led) {
    Outcome outcome{.ending = std::move(ending),
                    .record = FLOTILLA_TRY(FLOTILLA_TRY(MissionDatabase::open(folder_))->read())};
    const pb::Record& record = outcome.record;
    std::vector<Score> scores;
    outcome.summary = FLOTILLA_TRY(write_outputs(folder_, *scenario_, record, {}, &scores));
    std::vector<fs::path> folders = request_.journal_folders;
    if (fs::exists(folder_ / "boats")) folders.push_back(folder_ / "boats");
    const LiveEvidence evidence{*scenario_, record, *protocol_, folders, programs_};
    if (has_led) outcome.violations = find_violations(evidence);
    if (record.state().stage() != pb::FINISHED) {
      for (const Violation& violation : outcome.violations)
        outcome.summary +=
            fmt::format("Guarantee {} broke {}.\n", violation.guarantee, to_text(violation));
      outcome.summary += "The mission is not finished. The same command resumes it.\n";
      return outcome;
    }
    if (const auto lost =
            std::ranges::count(record.members(), pb::Member::LOST, &pb::Member::presence);
        lost > 0) {
      outcome.summary += fmt::format(
          "Boats lost: {}. `flotilla export --journal` adds any samples that they still hold.\n",
          lost);
    }
    if (!has_led) return outcome;
    outcome.verdict = check_guarantees(evidence, outcome.violations);
    std::ranges::move(check_expectations(*scenario_, record, scores),
                      std::back_inserter(outcome.verdict));
    return outcome;
  }

  const Request& request_;
  fs::path folder_;
  double time_scale_;
  std::shared_ptr<void> lock_;
  std::shared_ptr<PostgresStore> postgres_;
  std::shared_ptr<MissionDatabase> database_;
  std::shared_ptr<const Scenario> scenario_;
  bool is_new_ = false;
  std::shared_ptr<ProtocolChecker> protocol_;
  std::set<std::string> programs_;
  std::atomic<bool> has_joined_ = false;
  LiveProcess process_;
  std::shared_ptr<Transport> listener_;  ///< Until the router has it.
  Extensions extensions_;
};

}  // namespace

Result<Outcome> serve(const Request& request) { return Server(request).run(); }

}  // namespace flotilla::live
