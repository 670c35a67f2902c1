#include "app/live/simulation/boat_launcher.hpp"

#include "actors/boat/reporting/journal.hpp"
#include "actors/coordinator/orders/spec_server.hpp"
#include "app/shell/log.hpp"
#include "drivers/storage/files.hpp"
#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "sim/faults/schedule.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;

constexpr const char* kJournalSuffix = ".journal";
constexpr std::size_t kMaxWaits = 1'000'000;

class JoinHandler final : public Machine {
 public:
  JoinHandler(BoatLauncher& launcher, const pb::Mission& mission)
      : launcher_(launcher), mission_(mission) {}

  void wake(double /*now_s*/, Effects& /*effects*/) override {}

  void receive(Message& message, double /*now_s*/, Effects& /*effects*/) override {
    const pb::Fault& join = message.envelope.fault();
    pb::BoatSettings settings = boat_settings(mission_, join.target());
    if (join.has_launch()) *settings.mutable_launch() = join.launch();
    const LaunchSlot& slot = *message.payload_as<LaunchSlot>();
    launcher_.open_world(join.at_s(), slot.time_scale);
    if (const auto launched = launcher_.launch(settings, slot.number); !launched)
      log_warning(launched.error().message);
  }

 private:
  BoatLauncher& launcher_;
  const pb::Mission& mission_;
};

}  // namespace

Result<std::vector<std::string>> BoatLauncher::stored_boats(const fs::path& folder) {
  std::set<std::string> names;
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(folder, absent)) {
    if (file.extension() != kJournalSuffix) continue;
    const std::string bytes = FLOTILLA_TRY(read_file(file));
    if (const auto header = FLOTILLA_TRY(in_context(file, parse_journal(bytes))).header)
      names.insert(header->boat());
  }
  return std::vector(names.begin(), names.end());
}

World& BoatLauncher::open_world(double mission_time_s, double time_scale) {
  const Clock& clock = process_.host().clock();
  const std::scoped_lock lock(mutex_);
  if (!world_)
    world_.emplace(scenario_, clock, MissionClock{clock.monotonic_s(), mission_time_s, time_scale},
                   true);
  return *world_;
}

Result<> BoatLauncher::launch(const pb::BoatSettings& settings, std::uint32_t slot) {
  const std::string& name = settings.name();
  {
    const std::scoped_lock lock(mutex_);
    if (!launched_.try_emplace(name).second) return {};
  }
  const auto on_end = [this, name](const Result<>& outcome) {
    const std::scoped_lock lock(mutex_);
    ended_.insert(name);
    if (first_refusal_) first_refusal_ = outcome;
    if (!outcome && ended_.size() < launched_.size()) log_warning(outcome.error().message);
  };
  const auto on_resume = [this, name] {
    const std::scoped_lock lock(mutex_);
    ended_.erase(name);
  };
  const auto on_wait_over = [this](double wait_s) {
    const std::scoped_lock lock(mutex_);
    if (waits_s_.size() < kMaxWaits) waits_s_.push_back(wait_s);
  };
  fs::create_directories(folder_);
  const fs::path journal = folder_ / (safe_file_name(name) + kJournalSuffix);
  const LaunchRequest request{.settings = settings,
                              .slot = slot,
                              .journal = open_log_file(journal),
                              .draw_id = entropy,
                              .own_sensor = own_sensors_,
                              .on_end = on_end,
                              .on_resume = on_resume,
                              .on_refusal = log_warning,
                              .transponder_channel = transponder_channel_,
                              .on_wait_over = on_wait_over};
  const SimulatedBoat boat =
      FLOTILLA_TRY(in_context(journal, launch_boat(request, world_.value(), process_.router())));
  const std::scoped_lock lock(mutex_);
  launched_[name] = boat.injector;
  return {};
}

void BoatLauncher::accept_joins() {
  process_.router().spawn({kBoatLauncher, [this]() -> Result<std::unique_ptr<Machine>> {
                             return std::make_unique<JoinHandler>(*this, scenario_->mission);
                           }});
}

std::optional<Result<>> BoatLauncher::outcome() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, injector] : launched_) {
    if (!ended_.contains(name) && !(injector && injector->is_down_for_good())) return {};
  }
  return first_refusal_;
}

std::vector<double> BoatLauncher::waits_s() {
  const std::scoped_lock lock(mutex_);
  return waits_s_;
}

bool BoatLauncher::all_ended() {
  const std::scoped_lock lock(mutex_);
  return ended_.size() == launched_.size();
}

}  // namespace flotilla
