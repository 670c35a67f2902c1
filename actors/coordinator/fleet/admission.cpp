#include "actors/coordinator/fleet/admission.hpp"

#include "messages/mission/fleet_boats.hpp"
#include "messages/mission/mission_settings.hpp"
#include "messages/record/samples.hpp"
#include "messages/wire/validate.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

Result<> check_key(const Message& heartbeat, const Member* known, const MissionRecord& record) {
  const std::string& name = heartbeat.envelope.from();
  const Sender& sender = heartbeat.peer.sender;
  if (sender.role == Sender::Role::kOperator) return invalid("an operator's key cannot run boats");
  if (sender.role != Sender::Role::kBoat) return {};
  if (!speaks_for(sender, name))
    return invalid("the key '{0}' speaks only for boats named '{0}' or '{0}-...'", sender.key);
  if (known == nullptr || known->record.key() == sender.key) return {};
  // A mission that began without keys knows its boats by their journals.
  const bool has_its_journal =
      record.progress(name, heartbeat.envelope.heartbeat().journal()).stored > 0;
  if (known->record.key().empty() && has_its_journal) return {};
  return invalid("the name '{}' belongs to another key", name);
}

Result<> check_room(const pb::Heartbeat& heartbeat, const Roster& roster,
                    const MissionRecord& record) {
  if (roster.members().size() >= kMaxBoats)
    return invalid("the mission has its limit of {} boats", kMaxBoats);
  // One that brings samples is let in to deliver them.
  if (record.is_ending() && heartbeat.last_sample_index() == 0)
    return invalid("the mission is finishing, and takes no new boats");
  return {};
}

}  // namespace

bool speaks_for(const Sender& sender, const std::string& boat) {
  if (sender.role != Sender::Role::kBoat) return sender.role == Sender::Role::kTrusted;
  return key_speaks_for(sender.key, boat);
}

Result<> authorize(const Message& heartbeat, const Scenario& scenario, const Roster& roster,
                   const MissionRecord& record, const std::string& no_real_boats) {
  const std::string& name = heartbeat.envelope.from();
  const pb::Heartbeat& beat = heartbeat.envelope.heartbeat();
  const Member* known = roster.find(name);
  if (known == nullptr) FLOTILLA_TRY(validate_boat_name(name));
  if (known == nullptr || known->journal != beat.journal())
    FLOTILLA_TRY(validate_name(beat.journal()));
  FLOTILLA_TRY(check_key(heartbeat, known, record));

  if (beat.mission() != scenario.id || beat.journal() == kEarlierJournal) {
    return invalid("its journal is from mission {:.64}, and this is mission {}", beat.mission(),
                   scenario.id);
  }
  if (beat.report().real() && record.clock().scale != 1)
    return invalid("a real boat cannot join a mission at time scale {}", record.clock().scale);
  if (beat.report().real() && !no_real_boats.empty()) return invalid("{}", no_real_boats);
  if (known == nullptr) FLOTILLA_TRY(check_room(beat, roster, record));
  return dead_reckoning(scenario.mission).check_range(beat.report().range_left_m());
}

}  // namespace flotilla
