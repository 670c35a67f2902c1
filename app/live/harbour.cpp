#include "app/live/harbour.hpp"

#include "actors/boat/journal.hpp"
#include "drivers/storage/files.hpp"
#include "messages/faults.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;

constexpr const char* kJournalSuffix = ".journal";

class JoinDesk final : public Machine {
 public:
  JoinDesk(Harbour& harbour, const pb::Mission& mission) : harbour_(harbour), mission_(mission) {}

  void wake(double /*now_s*/, Effects& /*effects*/) override {}

  void receive(Letter& letter, double /*now_s*/, Effects& /*effects*/) override {
    const pb::Fault& join = letter.envelope.fault();
    pb::BoatSettings settings = boat_settings(mission_, join.target());
    if (join.has_launch()) *settings.mutable_launch() = join.launch();
    if (const auto launched =
            harbour_.launch(settings, std::any_cast<std::uint32_t>(letter.parcel));
        !launched) {
      fmt::print(stderr, "flotilla: {}\n", launched.error().message);
    }
  }

 private:
  Harbour& harbour_;
  const pb::Mission& mission_;
};

}  // namespace

Result<std::vector<std::string>> Harbour::stored_boats(const fs::path& folder) {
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

Result<> Harbour::launch(const pb::BoatSettings& settings, std::uint32_t slot) {
  const std::string& name = settings.name();
  {
    const std::scoped_lock lock(mutex_);
    if (!launched_.try_emplace(name).second) return {};
  }
  const auto on_end = [this, name](const Result<>& outcome) {
    const std::scoped_lock lock(mutex_);
    ended_.insert(name);
    if (first_refusal_) first_refusal_ = outcome;
    if (!outcome && ended_.size() < launched_.size())
      fmt::print(stderr, "flotilla: {}\n", outcome.error().message);
  };
  const auto on_resume = [this, name] {
    const std::scoped_lock lock(mutex_);
    ended_.erase(name);
  };
  fs::create_directories(folder_);
  const fs::path journal = folder_ / (safe_file_name(name) + kJournalSuffix);
  const SimulatedBoat boat =
      FLOTILLA_TRY(in_context(journal, launch_boat({settings, slot, open_log_file(journal), entropy,
                                                    own_sensors_, on_end, on_resume},
                                                   world_, process_.switchboard())));
  const std::scoped_lock lock(mutex_);
  launched_[name] = boat.afflictions;
  return {};
}

void Harbour::accept_joins() {
  process_.switchboard().spawn({kHarbour, [this]() -> Result<std::unique_ptr<Machine>> {
                                  return std::make_unique<JoinDesk>(*this,
                                                                    world_.scenario->mission);
                                }});
}

std::optional<Result<>> Harbour::outcome() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, afflictions] : launched_) {
    if (!ended_.contains(name) && !(afflictions && afflictions->is_down_for_good())) return {};
  }
  return first_refusal_;
}

bool Harbour::all_ended() {
  const std::scoped_lock lock(mutex_);
  return ended_.size() == launched_.size();
}

}  // namespace flotilla
