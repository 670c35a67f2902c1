#include "actors/coordinator/roster.hpp"

#include "messages/convert.hpp"
#include "messages/reckoning.hpp"
#include "messages/samples.hpp"
#include "messages/validate.hpp"
#include "messages/wire.hpp"

namespace flotilla {

Roster::Roster(const Scenario& scenario, Ledger& ledger, double now_s)
    : scenario_(scenario), ledger_(ledger) {
  // Leases from before a restart may still be running.
  const double longest_s =
      std::max(ledger_.state().longest_lease_s(), timing().lease_s + timing().margin_s());
  ledger_.change_state().set_longest_lease_s(longest_s);
  for (auto& [name, member] : ledger_.members) {
    member.heard_s = member.idle_since_s = now_s;
    member.hand_on_s = member.work_ends_s = now_s + longest_s;
  }
}

Result<> Roster::vet(const Message& heartbeat) const {
  const std::string& name = heartbeat.envelope.from();
  const pb::Heartbeat& beat = heartbeat.envelope.heartbeat();
  const Sender& sender = heartbeat.peer.sender;
  const auto known = ledger_.members.find(name);
  const bool is_new = known == ledger_.members.end();
  if (is_new) FLOTILLA_TRY(validate_boat_name(name));
  if (is_new || known->second.journal != beat.journal())
    FLOTILLA_TRY(validate_name(beat.journal()));

  if (sender.role == Sender::Role::kOperator) return invalid("an operator's key cannot run boats");
  if (sender.role == Sender::Role::kBoat) {
    if (name != sender.key && !name.starts_with(sender.key + "-")) {
      return invalid("the key '{0}' speaks only for boats named '{0}' or '{0}-...'", sender.key);
    }
    // A mission that began without keys knows its boats by their journals.
    if (!is_new && known->second.record.key() != sender.key &&
        !(known->second.record.key().empty() &&
          ledger_.progress(name, beat.journal()).stored > 0)) {
      return invalid("the name '{}' belongs to another key", name);
    }
  }
  if (beat.mission() != scenario_.id || beat.journal() == kEarlierJournal) {
    return invalid("its journal is from mission {:.64}, and this is mission {}", beat.mission(),
                   scenario_.id);
  }
  if (beat.report().real() && ledger_.clock.scale != 1) {
    return invalid("a real boat cannot join a mission at time scale {}", ledger_.clock.scale);
  }
  if (beat.report().real() && !scenario_.mission.faults().empty()) {
    return invalid("a real boat cannot join a mission with scheduled faults");
  }
  if (is_new && ledger_.members.size() >= kMaxBoats) {
    return invalid("the mission has its limit of {} boats", kMaxBoats);
  }
  return check_reckoning(scenario_.mission, beat.report().range_left_m());
}

Result<Member*> Roster::hear(const Message& heartbeat, double now_s) {
  const std::string& name = heartbeat.envelope.from();
  const pb::Heartbeat& beat = heartbeat.envelope.heartbeat();
  const auto [found, is_new] = ledger_.members.try_emplace(name);
  Member& member = found->second;
  if (is_new) {
    member.record.set_name(name);
    ledger_.log(now_s, pb::Event::JOINED, name, "its first heartbeat arrived");
  }
  if (is_new || member.record.incarnation() != beat.incarnation()) {
    if (!is_new && !FLOTILLA_TRY(challenge(member, beat, now_s))) return nullptr;
    member.record.set_incarnation(beat.incarnation());
    member.record.set_presence(pb::Member::PRESENT);
    member.record.clear_report();
    member.idle_since_s = now_s;
    reset_task(member);
  } else if (member.peer && beat.sent_s() < member.heartbeat_sent_s) {
    return nullptr;
  } else if (member.record.presence() == pb::Member::LOST) {
    member.record.set_presence(pb::Member::PRESENT);
    ledger_.changed(member);
    ledger_.log(now_s, pb::Event::REJOINED, name, "it is heard again");
  }
  if (!heartbeat.peer.sender.key.empty()) member.record.set_key(heartbeat.peer.sender.key);
  member.peer = heartbeat.peer;
  member.heartbeat_sent_s = beat.sent_s();
  member.heard_s = now_s;
  member.hand_on_s = std::max(member.hand_on_s, now_s + timing().lease_s + timing().margin_s());
  member.journal = beat.journal();
  member.last_index = beat.last_index();
  member.last_sample_index = beat.last_sample_index();
  update(member, beat.report(), now_s);
  return &member;
}

Result<bool> Roster::challenge(Member& member, const pb::Heartbeat& heartbeat, double now_s) {
  const std::uint64_t stored = ledger_.progress(member.name(), heartbeat.journal()).stored;
  const bool same_journal = stored > 0;
  // A journal from a backup would use its numbers again. The verdict sticks as that journal grows.
  if (heartbeat.last_index() < stored) member.challenger = {heartbeat.incarnation(), kNever};
  if (member.challenger && member.challenger->incarnation == heartbeat.incarnation() &&
      member.challenger->since_s == kNever) {
    return invalid("its journal is older than what is stored from it; move the journal aside");
  }
  if (!member.present()) {
    member.challenger.reset();
    ledger_.log(now_s, pb::Event::REJOINED, member.name(),
                same_journal ? "it restarted with its journal" : "it restarted with a new journal");
    return true;
  }
  // A restart and an impostor look alike at first. Only time shows whether the holder lives on.
  if (!member.challenger || member.challenger->incarnation != heartbeat.incarnation()) {
    member.challenger = {heartbeat.incarnation(), now_s};
  }
  if (!same_journal && member.heard_s > member.challenger->since_s + timing().lease_s) {
    return invalid("another boat is already named '{}'", member.name());
  }
  return false;
}

void Roster::update(Member& member, const pb::Report& report, double now_s) {
  const pb::Report before = std::exchange(*member.record.mutable_report(), report);
  pb::Report& latest = *member.record.mutable_report();
  const WaterMap& water = scenario_.water();
  if (latest.trouble().empty() && !(water.is_water(from_message(latest.position())) &&
                                    water.is_water(from_message(latest.home())))) {
    latest.set_trouble("its position or its home is not on the water");
  }

  const auto log = [&](pb::Event::Kind kind, const std::string& reason) {
    ledger_.log(now_s, kind, member.name(), reason);
    ledger_.changed(member);
  };
  if (latest.trouble() != before.trouble()) {
    latest.trouble().empty() ? log(pb::Event::RECOVERED, "it can work again")
                             : log(pb::Event::TROUBLE, latest.trouble());
  }
  if (latest.trouble().empty() && latest.phase() != pb::Report::STRANDED)
    member.idle_since_s = now_s;
  if (!member.fit_for_work() && member.has_work()) reset_task(member);
  if (latest.exhausted() && !before.exhausted() && !member.record.task().has_retire()) {
    log(pb::Event::RETIRED, "it is at its reserve, or is leaving");
  }
  if (before.has_phase() && latest.battery_swaps() > before.battery_swaps()) {
    log(pb::Event::REJOINED, "it has a fresh battery");
    reset_task(member);
  }
}

void Roster::reset_task(Member& member) {
  pb::Task task;
  if (member.record.directive() != pb::Member::NONE || ledger_.state().stage() >= pb::FINISHING) {
    task.mutable_retire()->set_to_home(true);
  }
  const pb::Task::TrackLevel left = member.record.task().track_level();
  ledger_.assign(member, std::move(task));
  // Its mates would only wait for its readings until they were stale.
  for (const std::string& name : left.team()) {
    const auto mate = ledger_.members.find(name);
    if (mate == ledger_.members.end()) continue;
    const pb::Task& theirs = mate->second.record.task();
    if (theirs.has_track_level() && theirs.track_level().team_id() == left.team_id())
      reset_task(mate->second);
  }
}

double Roster::check_leases(double now_s) {
  double next_s = kNever;
  for (auto& [name, member] : ledger_.members) {
    if (!member.present()) continue;
    if (now_s < member.hand_on_s) {
      next_s = std::min(next_s, member.hand_on_s);
      continue;
    }
    member.record.set_presence(pb::Member::LOST);
    member.idle_since_s = now_s;
    if (!member.record.task().has_retire()) reset_task(member);
    ledger_.changed(member);
    ++losses_;
    ledger_.log(now_s, pb::Event::LOST, name,
                fmt::format("silent for {:.1f} s, past its lease; its water passes to the others",
                            now_s - member.heard_s));
  }
  return next_s;
}

bool Roster::delivered_all(const Member& member) const {
  return ledger_.progress(member.name(), member.journal).stored >= member.last_index;
}

void Roster::review_release(Member& member, double now_s) {
  const bool may_resume =
      member.record.directive() == pb::Member::RECALLED && ledger_.state().stage() < pb::FINISHING;
  const bool over =
      member.report().phase() == pb::Report::HOME && member.report().task_done() && !may_resume &&
      (member.report().exhausted() || (member.record.task().has_retire() && member.let_go())) &&
      delivered_all(member);
  if (member.record.presence() != (over ? pb::Member::PRESENT : pb::Member::RELEASED)) return;
  member.record.set_presence(over ? pb::Member::RELEASED : pb::Member::PRESENT);
  ledger_.changed(member);
  if (over)
    ledger_.log(now_s, pb::Event::HOME, member.name(),
                "its work is done, and its journal is stored");
}

void Roster::set_leave(Member& member, pb::Member::Directive leave, double now_s,
                       const std::string& reason) {
  if (member.record.directive() == leave) return;
  member.record.set_directive(leave);
  reset_task(member);
  const pb::Event::Kind kind = leave == pb::Member::NONE       ? pb::Event::RESUMED
                               : leave == pb::Member::RECALLED ? pb::Event::RECALLED
                                                               : pb::Event::DROPPED;
  ledger_.log(now_s, kind, member.name(), reason);
}

bool Roster::all_settled(double now_s) const {
  return std::ranges::all_of(ledger_.members, [&](const auto& named) {
    const Member& member = named.second;
    const bool past_grace = now_s > member.idle_since_s + scenario_.mission.link().grace_s();
    if (member.record.presence() == pb::Member::RELEASED) return true;
    if (!member.present()) return past_grace || member.record.directive() == pb::Member::DROPPED;
    if (!member.peer) return false;
    const pb::Report::Phase phase = member.report().phase();
    const bool recalled =
        member.record.task().has_retire() && member.let_go() && delivered_all(member);
    return (phase == pb::Report::HOME && (recalled || past_grace)) ||
           (phase == pb::Report::STRANDED && past_grace);
  });
}

bool Roster::has_real_boat() const {
  return std::ranges::any_of(ledger_.members,
                             [](const auto& named) { return named.second.report().real(); });
}

}  // namespace flotilla
