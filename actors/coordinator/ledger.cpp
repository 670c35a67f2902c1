#include "actors/coordinator/ledger.hpp"

#include "actors/coordinator/workers.hpp"

namespace flotilla {
namespace {

int count_stops(const pb::Task& task) {
  return static_cast<int>(
      std::ranges::count_if(task.route().waypoints(), &pb::Task::Waypoint::stop));
}

}  // namespace

Ledger::Ledger(const pb::Record& stored, const Clock& wall, MissionClock clock,
               std::function<void(const pb::Event&)> on_event)
    : epoch(stored.epoch()),
      clock(clock),
      wall_(wall),
      on_event_(std::move(on_event)),
      state_(stored.state()),
      planner_memory_(stored.planner_memory()) {
  for (const pb::Member& record : stored.members()) {
    members[record.name()] = {.record = record,
                              .stored_revision = record.revision(),
                              .stops_left = count_stops(record.task())};
  }
  for (const pb::StoredEntry& entry : stored.entries()) {
    journals_[{entry.boat(), entry.journal()}] = {entry.entry().index(), entry.entry().index()};
  }
}

pb::MissionState& Ledger::change_state() {
  pending_.mutable_state();
  return state_;
}

void Ledger::remember(std::string planner_memory) {
  if (planner_memory == planner_memory_) return;
  pending_.set_planner_memory(planner_memory);
  planner_memory_ = std::move(planner_memory);
  change_state();
}

void Ledger::assign(Member& member, pb::Task task) {
  member.stops_left = count_stops(task);
  *member.record.mutable_task() = std::move(task);
  member.record.set_revision(member.record.revision() + 1);
  changed(member);
}

void Ledger::log(double now_s, pb::Event::Kind kind, const std::string& boat,
                 const std::string& reason) {
  pb::Event event;
  event.set_time_s(clock.at(now_s));
  event.set_kind(kind);
  event.set_boat(boat);
  event.set_reason(reason);
  if (on_event_) on_event_(event);
  if (pending_.events_size() < kMaxPendingEvents) *pending_.add_events() = std::move(event);
}

const pb::StoredEntry* Ledger::take(const std::string& boat, const std::string& journal,
                                    const pb::Entry& entry) {
  if (entry.index() != progress(boat, journal).received + 1) return nullptr;
  if (pending_entries() >= kMaxPendingEntries) return nullptr;
  if (entry.index() == 1 && journals_.size() >= kMaxJournals) return nullptr;
  journals_[{boat, journal}].received = entry.index();
  pb::StoredEntry* stored = pending_.add_entries();
  stored->set_boat(boat);
  stored->set_journal(journal);
  *stored->mutable_entry() = entry;
  return stored;
}

Ledger::Progress Ledger::progress(const std::string& boat, const std::string& journal) const {
  const auto found = journals_.find({boat, journal});
  return found == journals_.end() ? Progress{} : found->second;
}

bool Ledger::has_changes() const {
  return pending_.has_state() || !pending_.entries().empty() || !pending_.events().empty() ||
         !changed_members_.empty();
}

int Ledger::pending_entries() const {
  return pending_.entries_size() + (in_flight_ ? in_flight_->entries_size() : 0);
}

void Ledger::commit(double now_s, Effects& effects) {
  if (in_flight_) {
    if (now_s < retry_s_) return effects.wake_at(retry_s_);
  } else {
    if (!has_changes()) return;
    state_.set_time_s(clock.at(now_s));
    state_.set_utc_s(wall_.utc_s());
    pending_.set_epoch(epoch);
    *pending_.mutable_state() = state_;
    for (const std::string& name : changed_members_)
      *pending_.add_members() = members.at(name).record;
    changed_members_.clear();
    in_flight_ = std::make_shared<pb::Record>(std::exchange(pending_, {}));
  }
  retry_s_ = kNever;
  send_payload(kStoreWorker, StartCommit{in_flight_}, effects);
}

std::set<std::string> Ledger::committed(const Result<>& outcome, double now_s) {
  constexpr double kRetryAfterS = 1;
  if (!outcome) {
    if (storage_failure_.empty())
      log(now_s, pb::Event::STORAGE_FAILED, "", outcome.error().message);
    storage_failure_ = outcome.error().message;
    retry_s_ = now_s + kRetryAfterS;
    return {};
  }
  if (!std::exchange(storage_failure_, {}).empty()) {
    log(now_s, pb::Event::STORAGE_RECOVERED, "", "the store takes writes again");
  }
  std::set<std::string> boats;
  for (const pb::Member& record : in_flight_->members()) {
    if (std::exchange(members.at(record.name()).stored_revision, record.revision()) !=
        record.revision()) {
      boats.insert(record.name());
    }
  }
  for (const pb::StoredEntry& entry : in_flight_->entries()) {
    journals_[{entry.boat(), entry.journal()}].stored = entry.entry().index();
    boats.insert(entry.boat());
  }
  in_flight_.reset();
  return boats;
}

}  // namespace flotilla
