#include "actors/coordinator/fleet/roster.hpp"

#include <utility>

#include "actors/coordinator/fleet/absence.hpp"
#include "core/check.hpp"
#include "core/options.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/fleet_settings.hpp"

namespace flotilla {
namespace {

int count_stops(const pb::Task& task) {
  return static_cast<int>(
      std::ranges::count_if(task.route().waypoints(), &pb::Task::Waypoint::stop));
}

pb::Event::Kind event_of(pb::Member::Directive directive) {
  if (directive == pb::Member::NONE) return pb::Event::RESUMED;
  if (directive == pb::Member::HELD) return pb::Event::HELD;
  return directive == pb::Member::RECALLED ? pb::Event::RECALLED : pb::Event::DROPPED;
}

}  // namespace

Roster::Roster(const Scenario& scenario, MissionRecord& record, const pb::Record& stored,
               double now_s)
    : scenario_(scenario), record_(record) {
  record_lease_length();
  // Leases from before a restart may still be running.
  const double leases_end_s = now_s + record_.state().longest_lease_s();
  for (const pb::Member& member : stored.members()) {
    members_[member.name()] = {.record = member,
                               .stored_revision = member.revision(),
                               .heard_s = now_s,
                               .usual_leases_end_s = leases_end_s,
                               .idle_since_s = now_s,
                               .stops_left = count_stops(member.task())};
    Member& resumed = members_[member.name()];
    resumed.work_leases_end_s = resumed.leases_end_s();
  }
  record_lease_length();
}

const Member* Roster::find(const std::string& name) const {
  const auto found = members_.find(name);
  return found == members_.end() ? nullptr : &found->second;
}

Result<const Member*> Roster::lookup(const std::string& name) const {
  if (const Member* member = find(name)) return member;
  std::vector<std::string> names;
  names.reserve(members_.size());
  for (const auto& named : members_) names.push_back(named.first);
  return unknown_name("boat", name.substr(0, 64), names);
}

pb::Member& Roster::edit(const Member& member) {
  changed_.insert(member.name());
  return own(member).record;
}

Result<const Member*> Roster::handle_heartbeat(const Message& heartbeat, double now_s) {
  const std::string& name = heartbeat.envelope.from();
  const pb::Heartbeat& beat = heartbeat.envelope.heartbeat();
  const auto [found, is_new] = members_.try_emplace(name);
  Member& member = found->second;
  if (is_new) {
    member.record.set_name(name);
    if (radio_period_s() > 0) record_lease_length();
    begin_incarnation(member, beat.incarnation(), now_s);
    log(member, pb::Event::JOINED, now_s, "its first heartbeat arrived");
  } else if (member.record.incarnation() != beat.incarnation()) {
    if (!FLOTILLA_TRY(may_take_over(member, beat, now_s))) return nullptr;
    begin_incarnation(member, beat.incarnation(), now_s);
    log(member, pb::Event::REJOINED, now_s,
        record_.progress(name, beat.journal()).stored > 0 ? "it restarted with its journal"
                                                          : "it restarted with a new journal");
  } else if (member.peer && beat.sent_s() < member.heartbeat_sent_s) {
    return nullptr;
  } else if (member.record.presence() == pb::Member::LOST) {
    edit(member).set_presence(pb::Member::PRESENT);
    log(member, pb::Event::REJOINED, now_s, "it is heard again");
  }
  if (const std::string& key = heartbeat.peer.sender.key;
      !key.empty() && key != member.record.key())
    edit(member).set_key(key);
  note_contact(member, now_s);
  const bool was_unheard = !is_new && !member.peer;
  member.peer = heartbeat.peer;
  member.heartbeat_sent_s = beat.sent_s();
  member.heard_s = now_s;
  const Timing periods = timing();
  member.usual_leases_end_s =
      std::max(member.usual_leases_end_s, now_s + periods.lease_s + periods.margin_s());
  member.journal = beat.journal();
  member.last_index = beat.last_index();
  member.last_sample_index = beat.last_sample_index();
  update_report(member, beat.report(), now_s);
  if (was_unheard) renumber_idle_task(member);
  update_revision(member, beat.report().revision());
  return &member;
}

void Roster::note_contact(Member& member, double now_s) {
  constexpr double kLateHeartbeats = 1.5;
  if (!member.peer || member.report().phase() == pb::Report::HOME) return;
  const double scale = record_.clock().scale;
  const double gap_s = (now_s - member.heard_s) * scale;
  const double period_s = timing().heartbeat_s * scale;
  const double absent_s = gap_s > kLateHeartbeats * period_s ? gap_s - period_s : 0;
  pb::LinkUse& link = *member.record.mutable_link();
  link.set_in_contact_s(link.in_contact_s() + gap_s - absent_s);
  link.set_out_of_contact_s(link.out_of_contact_s() + absent_s);
}

void Roster::count_bytes(const Member& member, std::size_t from_boat, std::size_t to_boat) {
  pb::LinkUse& link = *own(member).record.mutable_link();
  link.set_bytes_from_boat(link.bytes_from_boat() + from_boat);
  link.set_bytes_to_boat(link.bytes_to_boat() + to_boat);
}

/// If the store is an old copy, a number that was given while the boat was unheard may be that of
/// another task which it holds. Only tasks with no work in them are given then.
void Roster::renumber_idle_task(Member& member) {
  if (member.report().revision() == member.record.revision() && !member.has_work() &&
      member.record.presence() != pb::Member::RELEASED)
    assign(member, member.record.task());
}

void Roster::update_revision(Member& member, std::uint64_t reported) {
  constexpr std::uint64_t kMaxLostRevisions = 1'000'000'000;
  const std::uint64_t given = member.record.revision();
  if (reported > given && reported - given < kMaxLostRevisions) {
    edit(member).set_revision(reported);
    revoke_task(member);
  } else if (reported == member.record.revision() &&
             member.record.absence_s() > member.record.task_absence_s()) {
    // A boat holds one lease at a time, so those of its earlier tasks are void.
    edit(member).set_absence_s(member.record.task_absence_s());
    member.work_leases_end_s = std::min(member.work_leases_end_s, member.leases_end_s());
  }
}

Result<bool> Roster::may_take_over(Member& member, const pb::Heartbeat& heartbeat, double now_s) {
  const std::uint64_t stored = record_.progress(member.name(), heartbeat.journal()).stored;
  if (!member.challenger || member.challenger->incarnation != heartbeat.incarnation())
    member.challenger = {heartbeat.incarnation(), now_s};
  // A journal from a backup would use its numbers again. The verdict sticks as that journal grows.
  member.challenger->has_old_journal |= heartbeat.last_index() < stored;
  if (member.challenger->has_old_journal)
    return invalid("its journal is older than what is stored from it; move the journal aside");
  if (!member.present()) return true;
  // A restart and an impostor look alike at first. Only time shows whether the holder lives on.
  if (stored == 0 && member.heard_s > member.challenger->since_s + timing().lease_s)
    return invalid("another boat is already named '{}'", member.name());
  return false;
}

void Roster::begin_incarnation(Member& member, std::uint64_t incarnation, double now_s) {
  pb::Member& record = edit(member);
  record.set_incarnation(incarnation);
  record.set_presence(pb::Member::PRESENT);
  record.clear_report();
  member.challenger.reset();
  member.idle_since_s = now_s;
  revoke_task(member);
}

void Roster::update_report(Member& member, const pb::Report& report, double now_s) {
  // A report alone is not worth a commit. It is stored with the next change that is.
  const pb::Report before = std::exchange(*member.record.mutable_report(), report);
  pb::Report& latest = *member.record.mutable_report();
  const WaterMap& water = scenario_.water();
  if (latest.trouble().empty() && !(water.is_water(from_message(latest.position())) &&
                                    water.is_water(from_message(latest.home())))) {
    latest.set_trouble("its position or its home is not on the water");
  }

  if (latest.trouble() != before.trouble()) {
    latest.trouble().empty() ? log(member, pb::Event::RECOVERED, now_s, "it can work again")
                             : log(member, pb::Event::TROUBLE, now_s, latest.trouble());
  }
  if (latest.trouble().empty() && latest.phase() != pb::Report::STRANDED)
    member.idle_since_s = now_s;
  if (!member.fit_for_work() && member.has_work()) revoke_task(member);
  if (latest.exhausted() && !before.exhausted() && !member.record.task().has_retire())
    log(member, pb::Event::RETIRED, now_s, "it is at its reserve, or is leaving");
  if (before.has_phase() && latest.battery_swaps() > before.battery_swaps()) {
    revoke_task(member);
    log(member, pb::Event::REJOINED, now_s, "it has a fresh battery");
  }
}

void Roster::note_delivering(const Member& member, double now_s) {
  own(member).idle_since_s = now_s;
}

void Roster::count_sample(const Member& member, const pb::Entry::Sample& sample, bool is_stop) {
  Member& counted = own(member);
  ++counted.samples;
  if (is_stop && sample.revision() == member.record.revision()) --counted.stops_left;
}

void Roster::note_asking(const Member& member, double now_s) {
  if (!member.asked_s) own(member).asked_s = now_s;
}

std::optional<double> Roster::end_wait(const Member& member, double now_s) {
  if (!member.asked_s) return {};
  return now_s - *std::exchange(own(member).asked_s, std::nullopt);
}

void Roster::assign(const Member& member, pb::Task task) {
  own(member).stops_left = count_stops(task);
  pb::Member& record = edit(member);
  *record.mutable_task() = std::move(task);
  record.set_revision(record.revision() + 1);
  if (scenario_.mission.radio().has_range_m()) {
    record.set_task_absence_s(absence_s(record, scenario_) / record_.clock().scale);
    record.set_absence_s(std::max(record.absence_s(), record.task_absence_s()));
  }
  FLOTILLA_CHECK(!member.has_work() || member.record.directive() == pb::Member::NONE);
}

void Roster::revoke_task(const Member& member) {
  pb::Task task;
  if (member.is_called_in() || record_.is_ending()) task.mutable_retire()->set_to_home(true);
  const Team team = team_of(member.record.task());
  assign(member, std::move(task));
  // A team works as one, so the others would only wait for it.
  for (const std::string& name : team.boats) {
    const Member* mate = find(name);
    if (mate != nullptr && team_of(mate->record.task()) == team) revoke_task(*mate);
  }
}

double Roster::grant_lease_s(const Member& member) {
  FLOTILLA_CHECK(member.stored_revision == member.record.revision());
  FLOTILLA_CHECK(member.record.presence() != pb::Member::LOST);
  if (member.has_work()) own(member).work_leases_end_s = member.leases_end_s();
  // The time scale, and so the lease, may have changed since the heartbeat that is echoed.
  const Timing periods = timing();
  return std::clamp(member.usual_leases_end_s - member.heard_s - periods.margin_s(), 0.0,
                    periods.lease_s) +
         member.record.task_absence_s();
}

double Roster::expire_leases(double now_s) {
  double next_s = kNever;
  for (auto& [name, member] : members_) {
    if (!member.present()) continue;
    if (now_s < member.leases_end_s()) {
      next_s = std::min(next_s, member.leases_end_s());
      continue;
    }
    FLOTILLA_CHECK(now_s >= member.work_leases_end_s);
    edit(member).set_presence(pb::Member::LOST);
    member.idle_since_s = now_s;
    member.had_work_when_lost = member.has_work();
    if (!member.record.task().has_retire()) revoke_task(member);
    ++losses_;
    log(member, pb::Event::LOST, now_s,
        fmt::format("silent for {:.1f} s, past its lease; its water passes to the others",
                    now_s - member.heard_s));
  }
  return next_s;
}

double Roster::radio_period_s() const {
  const pb::Mission& mission = scenario_.mission;
  return flotilla::radio_period_s(
      mission, std::max<std::size_t>({members_.size(), mission.fleet().boats(),
                                      static_cast<std::size_t>(mission.boats_size())}));
}

void Roster::record_lease_length() {
  record_.change_state().set_longest_lease_s(
      std::max(record_.state().longest_lease_s(), timing().lease_s + timing().margin_s()));
}

bool Roster::has_delivered_all(const Member& member) const {
  return record_.progress(member.name(), member.journal).stored >= member.last_index;
}

void Roster::review_release(const Member& member, double now_s) {
  const pb::Report& report = member.report();
  const bool may_resume = member.is_recalled() && !record_.is_ending();
  const bool over =
      report.phase() == pb::Report::HOME && report.task_done() && !may_resume &&
      !report.recharging() &&
      (report.exhausted() || (member.record.task().has_retire() && member.has_released_task())) &&
      has_delivered_all(member);
  if (member.record.presence() != (over ? pb::Member::PRESENT : pb::Member::RELEASED)) return;
  edit(member).set_presence(over ? pb::Member::RELEASED : pb::Member::PRESENT);
  if (over) log(member, pb::Event::HOME, now_s, "its work is done, and its journal is stored");
}

void Roster::set_directive(const Member& member, pb::Member::Directive directive, double now_s,
                           const std::string& reason) {
  if (member.record.directive() == directive) return;
  edit(member).set_under_hold(directive == pb::Member::HELD ? member.record.directive()
                                                            : pb::Member::NONE);
  edit(member).set_directive(directive);
  if (member.is_called_in()) edit(member).clear_errand();
  revoke_task(member);
  log(member, event_of(directive), now_s, reason);
}

void Roster::set_errand(const Member& member, std::optional<Point> place) {
  edit(member).clear_errand();
  if (place) *edit(member).mutable_errand() = to_message(*place);
}

void Roster::log(const Member& member, pb::Event::Kind kind, double now_s,
                 const std::string& reason) {
  pb::Event event;
  event.set_time_s(record_.clock().at(now_s));
  event.set_kind(kind);
  event.set_boat(member.name());
  event.set_reason(reason);
  event.set_boat_state(member.assigned_state());
  event.set_trouble(member.report().trouble());
  record_.log(std::move(event));
  changed_.insert(member.name());  // The stored record must agree with the stored events.
}

void Roster::store_reports() {
  for (const auto& [name, member] : members_) changed_.insert(name);
}

std::vector<pb::Member> Roster::take_changes() {
  std::vector<pb::Member> records;
  records.reserve(changed_.size());
  for (const std::string& name : std::exchange(changed_, {}))
    records.push_back(members_.at(name).record);
  return records;
}

bool Roster::mark_stored(const pb::Member& stored) {
  Member& member = members_.at(stored.name());
  FLOTILLA_CHECK(member.stored_revision <= stored.revision() &&
                 stored.revision() <= member.record.revision());
  return std::exchange(member.stored_revision, stored.revision()) != stored.revision();
}

bool Roster::all_inactive(double now_s) const {
  return std::ranges::all_of(members_, [&](const auto& named) {
    const Member& member = named.second;
    const bool past_grace = now_s > member.idle_since_s + scenario_.mission.link().grace_s();
    if (member.record.presence() == pb::Member::RELEASED) return true;
    if (!member.present()) {
      const double return_s = longest_return_s(member.record, scenario_) / record_.clock().scale;
      return now_s > member.idle_since_s + scenario_.mission.link().grace_s() + return_s ||
             (member.record.directive() == pb::Member::DROPPED &&
              (return_s == 0 || record_.is_ending()));
    }
    if (!member.peer || member.report().recharging()) return false;
    const pb::Report::Phase phase = member.report().phase();
    const bool recalled = member.record.task().has_retire() && member.has_released_task() &&
                          has_delivered_all(member);
    return (phase == pb::Report::HOME && (recalled || past_grace)) ||
           (phase == pb::Report::STRANDED && past_grace);
  });
}

bool Roster::has_real_boat_out() const {
  return std::ranges::any_of(members_, [](const auto& named) {
    const Member& member = named.second;
    // One that falls silent at home has been switched off, unless it had yet to take up a task.
    const bool is_home = member.record.presence() == pb::Member::RELEASED ||
                         (member.report().phase() == pb::Report::HOME &&
                          (member.present() || !member.had_work_when_lost));
    return member.report().real() && !is_home && member.record.directive() != pb::Member::DROPPED;
  });
}

bool Roster::has_real_boat() const {
  return std::ranges::any_of(members_,
                             [](const auto& named) { return named.second.report().real(); });
}

}  // namespace flotilla
