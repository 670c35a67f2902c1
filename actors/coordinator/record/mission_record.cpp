#include "actors/coordinator/record/mission_record.hpp"

#include <utility>

#include "actors/coordinator/workers.hpp"
#include "core/check.hpp"

namespace flotilla {
namespace {

pb::Event::Kind event_of(pb::Stage stage) {
  switch (stage) {
    case pb::HELD:
      return pb::Event::HELD;
    case pb::FINISHING:
      return pb::Event::FINISHING;
    case pb::FINISHED:
      return pb::Event::FINISHED;
    default:
      return pb::Event::RUNNING;
  }
}

}  // namespace

MissionRecord::MissionRecord(const pb::Record& stored, const Clock& wall, MissionClock clock,
                             std::function<void(const pb::Event&)> on_event)
    : epoch_(stored.epoch()),
      clock_(clock),
      wall_(wall),
      on_event_(std::move(on_event)),
      state_(stored.state()),
      planner_memory_(stored.planner_memory()),
      regions_(stored) {
  for (const pb::StoredEntry& entry : stored.entries()) {
    journals_[{entry.boat(), entry.journal()}] = {entry.entry().index(), entry.entry().index()};
  }
}

void MissionRecord::set_time_scale(double time_scale, double now_s) {
  clock_ = {now_s, clock_.at(now_s), time_scale};
}

void MissionRecord::set_tenure(double tenure_s, double since_s) {
  tenure_s_ = tenure_s;
  renewed_s_ = since_s;
}

pb::MissionState& MissionRecord::change_state() {
  pending_.mutable_state();
  return state_;
}

void MissionRecord::set_stage(pb::Stage stage, double now_s, const std::string& reason) {
  if (stage == state_.stage()) return;
  FLOTILLA_CHECK(!is_ending() || stage == pb::FINISHED);
  change_state().set_stage(stage);
  log(event_of(stage), now_s, reason);
}

void MissionRecord::set_planner_memory(std::string planner_memory) {
  if (planner_memory == planner_memory_) return;
  pending_.set_planner_memory(planner_memory);
  planner_memory_ = std::move(planner_memory);
  change_state();
}

void MissionRecord::log(pb::Event event) {
  if (on_event_) on_event_(event);
  *pending_.add_events() = std::move(event);
}

void MissionRecord::log(pb::Event::Kind kind, double now_s, const std::string& reason) {
  pb::Event event;
  event.set_time_s(clock_.at(now_s));
  event.set_kind(kind);
  event.set_reason(reason);
  log(std::move(event));
}

const pb::StoredEntry* MissionRecord::append_if_next(const std::string& boat,
                                                     const std::string& journal,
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

MissionRecord::Progress MissionRecord::progress(const std::string& boat,
                                                const std::string& journal) const {
  const auto found = journals_.find({boat, journal});
  return found == journals_.end() ? Progress{} : found->second;
}

bool MissionRecord::has_changes() const {
  return pending_.has_state() || !pending_.entries().empty() || !pending_.events().empty();
}

int MissionRecord::pending_entries() const {
  return pending_.entries_size() + (in_flight_ ? in_flight_->entries_size() : 0);
}

void MissionRecord::begin_commit(std::vector<pb::Member> members, double now_s, Effects& effects) {
  FLOTILLA_CHECK(is_idle());
  state_.set_time_s(clock_.at(now_s));
  state_.set_utc_s(wall_.utc_s());
  pending_.set_epoch(epoch_);
  *pending_.mutable_state() = state_;
  for (pb::Member& member : members) *pending_.add_members() = std::move(member);
  in_flight_ = std::make_shared<pb::Record>(std::exchange(pending_, {}));
  commit_begun_s_ = now_s;
  send_payload(kStoreWorker, StartCommit{in_flight_}, effects);
}

void MissionRecord::retry_commit(double now_s, Effects& effects) {
  if (now_s < retry_s_) return effects.wake_at(retry_s_);
  retry_s_ = kNever;
  send_payload(kStoreWorker, StartCommit{in_flight_}, effects);
}

std::shared_ptr<const pb::Record> MissionRecord::end_commit(const Result<>& outcome, double now_s) {
  FLOTILLA_CHECK(in_flight_ != nullptr);
  if (!outcome) {
    if (storage_failure_.empty()) log(pb::Event::STORAGE_FAILED, now_s, outcome.error().message);
    storage_failure_ = outcome.error().message;
    retry_s_ = now_s + kCommitRetryS;
    return nullptr;
  }
  if (!std::exchange(storage_failure_, {}).empty())
    log(pb::Event::STORAGE_RECOVERED, now_s, "the store takes writes again");
  for (const pb::StoredEntry& entry : in_flight_->entries()) {
    Progress& journal = journals_[{entry.boat(), entry.journal()}];
    FLOTILLA_CHECK(entry.entry().index() == journal.stored + 1);
    journal.stored = entry.entry().index();
  }
  ++commits_stored_;
  renewed_s_ = commit_begun_s_;  // Not a retry's start: the first try may be the one that counted.
  return std::exchange(in_flight_, nullptr);
}

}  // namespace flotilla
