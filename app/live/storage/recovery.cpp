#include "app/live/storage/recovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <map>
#include <set>

#include "actors/coordinator/assembly.hpp"
#include "actors/coordinator/fleet/admission.hpp"
#include "app/shell/log.hpp"
#include "messages/wire/brief_heartbeat.hpp"
#include "messages/wire/spec_parts.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

/// From the first heartbeat: longer than the period of a boat that is idle at home.
constexpr double kListenS = 8;
constexpr double kAskAgainS = 3 * kPartS;
constexpr double kGiveUpOnBoatS = 30;
/// So many processes are asked for the mission, to see that they agree.
constexpr std::size_t kMaxSources = 3;
constexpr std::size_t kMaxMissions = 16;

/// A process with boats of one mission.
struct SpecSource {
  std::string boat;
  Peer peer;
  double heard_s = 0;
  double asked_s = -HUGE_VAL;
  pb::SpecPart gathered = {};
  std::optional<pb::MissionSpec> spec = {};
  double spec_s = 0;
};

struct Candidate {
  std::set<std::string> boats;
  std::set<std::string> asked;  ///< One that gave nothing is not asked again.
  std::vector<SpecSource> sources;
};

/// Leaving aside the simulated truth, which a real boat is never given.
bool agree(pb::MissionSpec one, pb::MissionSpec other) {
  for (pb::MissionSpec* spec : {&one, &other}) {
    spec->clear_truth();
    spec->clear_land();
    spec->clear_mission_time_s();
    spec->clear_time_scale();
  }
  return pack(one) == pack(other);
}

class Recoverer final : public Machine {
 public:
  using Outcome = std::promise<Result<RecoveredMission>>;

  Recoverer(std::string wanted, const Clock& clock, std::shared_ptr<Outcome> outcome)
      : wanted_(std::move(wanted)), clock_(clock), outcome_(std::move(outcome)) {}

  void wake(double now_s, Effects& effects) override {
    constexpr double kPeriodS = 0.2;
    if (!outcome_) return;
    effects.wake_at(now_s + kPeriodS);
    for (auto& [id, candidate] : candidates_) {
      std::erase_if(candidate.sources, [&](const SpecSource& source) {
        return !source.spec && now_s > source.heard_s + kGiveUpOnBoatS;
      });
      for (SpecSource& source : candidate.sources) {
        if (!source.spec && now_s > source.asked_s + kAskAgainS) ask(source, now_s, effects);
      }
    }
    if (!first_heard_s_ || now_s < *first_heard_s_ + kListenS) return;
    if (auto decided = decide(now_s)) {
      std::exchange(outcome_, nullptr)->set_value(std::move(*decided));
    } else if (candidates_.begin()->second.sources.empty()) {
      explain_wait("no boat that is heard gives a copy of the mission; Flotilla's own boats do");
    }
  }

  void receive(Message& message, double now_s, Effects& effects) override {
    const Sender& sender = message.peer.sender;
    if (!outcome_ || sender.role == Sender::Role::kOperator) return;
    if (message.envelope.has_heartbeat()) return note_heartbeat(message, now_s);
    for (auto& [id, candidate] : candidates_) {
      for (SpecSource& source : candidate.sources) {
        if (source.peer.sender.connection != sender.connection ||
            source.boat != message.envelope.from() || !message.envelope.has_spec_part() ||
            source.spec)
          continue;
        source.heard_s = now_s;
        auto whole = gather(message.envelope.spec_part(), source.gathered).value_or(std::nullopt);
        if (whole && whole->mission_id() == id) {
          source.spec = std::move(whole);
          source.spec_s = now_s;
        } else if (!whole) {
          ask(source, now_s, effects);
        }
      }
    }
  }

 private:
  void explain_wait(const std::string& reason) {
    if (explained_.size() < kMaxMissions && explained_.insert(reason).second)
      log_warning("Still waiting: " + reason);
  }

  void note_heartbeat(const Message& message, double now_s) {
    const pb::Heartbeat& beat = message.envelope.heartbeat();
    const std::string& name = message.envelope.from();
    if (is_brief(beat) || !validate_name(beat.mission()) || !validate_boat_name(name) ||
        (candidates_.size() >= kMaxMissions && !candidates_.contains(beat.mission())))
      return;
    if (!wanted_.empty() && beat.mission() != wanted_)
      return explain_wait(fmt::format("boats of mission {} are heard, and passed over for {}",
                                      beat.mission(), wanted_));
    first_heard_s_ = first_heard_s_.value_or(now_s);
    Candidate& candidate = candidates_[beat.mission()];
    if (candidate.boats.size() < kMaxBoats) candidate.boats.insert(name);
    const auto known = std::ranges::find_if(candidate.sources, [&](const SpecSource& source) {
      return source.boat == name || source.peer.sender.connection == message.peer.sender.connection;
    });
    // Only Flotilla's own boats are sure to give their copy of the mission.
    const bool has_copy = beat.report().native() || beat.report().real();
    if (known != candidate.sources.end()) {
      known->peer = message.peer;
    } else if (has_copy && candidate.sources.size() < kMaxSources &&
               candidate.asked.insert(name).second) {
      candidate.sources.push_back({name, message.peer, now_s});
    }
  }

  static void ask(SpecSource& source, double now_s, Effects& effects) {
    pb::Envelope request = envelope(kCoordinator, source.boat);
    request.mutable_spec_request()->set_offset(source.gathered.data().size());
    effects.send(std::move(request), source.peer);
    source.asked_s = now_s;
  }

  [[nodiscard]] std::optional<Result<RecoveredMission>> decide(double now_s) const {
    if (candidates_.size() > 1) {
      std::vector<std::string> choices;
      choices.reserve(candidates_.size());
      for (const auto& [id, candidate] : candidates_)
        choices.push_back(fmt::format("{} ({} boats, such as '{}')", id, candidate.boats.size(),
                                      *candidate.boats.begin()));
      return invalid("the boats are of {} missions: {}. Pick one with --mission", choices.size(),
                     fmt::join(choices, ", "));
    }
    const std::vector<SpecSource>& sources = candidates_.begin()->second.sources;
    if (sources.empty() ||
        !std::ranges::all_of(sources, [](const SpecSource& each) { return each.spec.has_value(); }))
      return {};
    const SpecSource& fullest = *std::ranges::max_element(
        sources, {}, [](const SpecSource& source) { return source.spec->ByteSizeLong(); });
    for (const SpecSource& other : sources) {
      if (!agree(*fullest.spec, *other.spec)) {
        return invalid(
            "'{}' and '{}' hold different settings for mission {}; switch one of them off",
            fullest.boat, other.boat, fullest.spec->mission_id());
      }
    }
    return recovered_from(fullest, now_s);
  }

  [[nodiscard]] RecoveredMission recovered_from(const SpecSource& source, double now_s) const {
    RecoveredMission recovered{*source.spec, {}, source.spec->time_scale()};
    const double time_s =
        source.spec->mission_time_s() + (now_s - source.spec_s) * recovered.time_scale;
    recovered.spec.clear_mission_time_s();
    recovered.spec.clear_time_scale();
    pb::MissionState& state = *recovered.record.mutable_state();
    state.set_time_s(time_s);
    state.set_utc_s(clock_.utc_s());
    // Scheduled changes are all applied again, since no boat may have heard of the latest.
    state.set_schedule_done_s(time_s);
    pb::Event& event = *recovered.record.add_events();
    event.set_time_s(time_s);
    event.set_kind(pb::Event::STARTED);
    event.set_reason(fmt::format("the mission was recovered from '{}'", source.boat));
    return recovered;
  }

  std::string wanted_;
  const Clock& clock_;
  std::shared_ptr<Outcome> outcome_;  ///< Null once it is set.
  std::map<std::string, Candidate> candidates_;
  std::optional<double> first_heard_s_;
  std::set<std::string> explained_;
};

}  // namespace

bool is_for_recovery(const pb::Envelope& envelope) {
  return is_for_coordinator(envelope) ||
         (envelope.to() == kCoordinator && envelope.has_spec_part());
}

Result<RecoveredMission> recover_mission(LiveProcess& process, const std::string& mission_id) {
  const auto outcome = std::make_shared<Recoverer::Outcome>();
  auto recovered = outcome->get_future();
  const Clock& clock = process.host().clock();
  process.router().spawn({kCoordinator, [=, &clock]() -> Result<std::unique_ptr<Machine>> {
                            return std::make_unique<Recoverer>(mission_id, clock, outcome);
                          }});
  log_info("Waiting for boats, to recover their mission");
  while (recovered.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (process.interrupted()) return failed("interrupted before a boat had given its mission");
  }
  return recovered.get();
}

}  // namespace flotilla
