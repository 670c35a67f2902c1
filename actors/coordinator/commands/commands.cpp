#include "actors/coordinator/commands/commands.hpp"

namespace flotilla {
namespace {

constexpr const char* kByOperator = "by the operator";

/// A dropped boat is going home already, and must stay dropped.
void recall(const Member& member, Roster& roster, double now_s) {
  if (member.record.directive() != pb::Member::DROPPED)
    roster.set_directive(member, pb::Member::RECALLED, now_s, kByOperator);
}

void recall_all(Roster& roster, double now_s) {
  for (const auto& [name, member] : roster.members()) {
    if (member.record.presence() != pb::Member::RELEASED) recall(member, roster, now_s);
  }
}

Result<CommandOutcome> end_hold(const CoordinatorParts& parts, double now_s) {
  if (parts.record.state().stage() != pb::HELD) return invalid("the mission is not held");
  parts.record.set_stage(pb::RUNNING, now_s, kByOperator);
  const auto recalled = std::ranges::count_if(parts.roster.members(), [](const auto& named) {
    return named.second.record.directive() == pb::Member::RECALLED;
  });
  if (recalled == 0) return {};
  return CommandOutcome{fmt::format(
      "The hold is over. Recalled boats ({}) stay in until they are resumed.", recalled)};
}

bool is_heard(const Member& member, const Roster& roster, double now_s) {
  return member.peer && now_s < member.heard_s + roster.timing().lease_s;
}

Result<CommandOutcome> resume_boat(const Member& member, const CoordinatorParts& parts,
                                   double now_s) {
  const bool heard = is_heard(member, parts.roster, now_s);
  if (member.record.directive() == pb::Member::NONE)
    return invalid("'{}' is not held, recalled or dropped, so there is nothing to resume",
                   member.name());
  if (member.record.under_hold() == pb::Member::RECALLED) {
    parts.roster.set_directive(member, pb::Member::RECALLED, now_s, kByOperator);
    return CommandOutcome{
        fmt::format("The hold is over. '{}' is still recalled, and goes on home.", member.name())};
  }
  if (heard && member.report().exhausted())
    return invalid("'{}' is at its reserve or is leaving; resume it once it has a fresh battery",
                   member.name());
  parts.roster.set_directive(member, pb::Member::NONE, now_s, kByOperator);
  const std::string& trouble = member.report().trouble();
  const char* obstacle = !heard                                     ? "it is not heard"
                         : !trouble.empty()                         ? trouble.c_str()
                         : parts.record.state().stage() == pb::HELD ? "the mission is held"
                                                                    : nullptr;
  if (obstacle == nullptr) return {};
  return CommandOutcome{fmt::format("'{}' may work again, but does not go out yet: {:.200}.",
                                    member.name(), obstacle)};
}

Result<CommandOutcome> resume_recalled(const CoordinatorParts& parts, double now_s) {
  int recalled = 0;
  int leaving = 0;
  int resumed = 0;
  for (const auto& [name, member] : parts.roster.members()) {
    if (member.record.directive() != pb::Member::RECALLED) continue;
    ++recalled;
    const Result<CommandOutcome> outcome = resume_boat(member, parts, now_s);
    resumed += outcome ? 1 : 0;
    leaving += outcome && outcome->note.empty() ? 1 : 0;
  }
  if (recalled == 0)
    return invalid(
        "nothing to resume: the mission is not held, and no boat is recalled; name a boat that is "
        "held or dropped");
  if (resumed == 0)
    return invalid("nothing to resume: each recalled boat is at its reserve or is leaving");
  if (leaving == recalled) return {};
  return CommandOutcome{
      fmt::format("Only {} of {} recalled boats can go out now; see `status`.", leaving, recalled)};
}

/// With no boat named, a hold ends and nothing else does: a boat that the crew called in stays in.
Result<CommandOutcome> resume(const std::string& boat, const CoordinatorParts& parts,
                              double now_s) {
  if (!boat.empty()) return resume_boat(*FLOTILLA_TRY(parts.roster.lookup(boat)), parts, now_s);
  return parts.record.state().stage() == pb::HELD ? end_hold(parts, now_s)
                                                  : resume_recalled(parts, now_s);
}

Result<CommandOutcome> set_time_scale(double time_scale, const CoordinatorParts& parts,
                                      double now_s) {
  if (time_scale != 1 && parts.roster.has_real_boat())
    return invalid("the time scale must stay 1 while real boats are in the mission");
  parts.record.set_time_scale(time_scale, now_s);
  parts.roster.record_lease_length();
  parts.record.log(pb::Event::TIME_SCALE, now_s,
                   fmt::format("set to {} {}", time_scale, kByOperator));
  return {};
}

/// Commands that only calm the fleet down. Repeating one logs nothing more.
bool is_safety_command(const pb::Command& command) {
  const pb::Command::Verb verb = command.verb();
  return (verb == pb::Command::CHANGE && command.change().kind() == pb::Change::HOLD) ||
         verb == pb::Command::HOLD || verb == pb::Command::RECALL || verb == pb::Command::DROP ||
         verb == pb::Command::FINISH;
}

bool needs_running_mission(pb::Command::Verb verb) {
  return verb == pb::Command::HOLD || verb == pb::Command::END_HOLD ||
         verb == pb::Command::RESUME || verb == pb::Command::RECALL;
}

}  // namespace

Result<CommandOutcome> execute(const pb::Command& command, const CoordinatorParts& parts,
                               const CoordinatorExtension* extension, double now_s,
                               Effects& effects) {
  const std::string& boat = command.boat();
  if (parts.record.is_backlogged() && !is_safety_command(command))
    return invalid("the store is too far behind; only hold, recall, drop and finish are taken");
  if (parts.record.is_ending() && needs_running_mission(command.verb()))
    return invalid("the mission is already finishing");

  switch (command.verb()) {
    case pb::Command::HOLD:
      parts.record.set_stage(pb::HELD, now_s, kByOperator);
      return {};
    case pb::Command::END_HOLD:
      return end_hold(parts, now_s);
    case pb::Command::RESUME:
      return resume(boat, parts, now_s);
    case pb::Command::RECALL:
      boat.empty() ? recall_all(parts.roster, now_s)
                   : recall(*FLOTILLA_TRY(parts.roster.lookup(boat)), parts.roster, now_s);
      return {};
    case pb::Command::DROP:
      if (boat.empty()) return invalid("name the boat to drop");
      parts.roster.set_directive(*FLOTILLA_TRY(parts.roster.lookup(boat)), pb::Member::DROPPED,
                                 now_s, kByOperator);
      return {};
    case pb::Command::FINISH:
      if (parts.record.is_ending()) return {};
      parts.record.set_stage(pb::FINISHING, now_s, kByOperator);
      recall_all(parts.roster, now_s);
      return {};
    case pb::Command::TIME_SCALE:
      return set_time_scale(command.time_scale(), parts, now_s);
    case pb::Command::CHANGE:
      return CommandOutcome{
          FLOTILLA_TRY(parts.retasker.apply(command.change(), now_s, kByOperator))};
    default:
      if (extension == nullptr) return invalid("this coordinator does not take that command");
      return extension->execute(command, parts, now_s, effects);
  }
}

}  // namespace flotilla
