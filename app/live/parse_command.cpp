#include "app/live/parse_command.hpp"

#include <algorithm>
#include <span>

#include "app/shell/settings.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

using pb::Change;
using Words = std::span<const std::string>;

/// Sets the KEY=VALUE words, whose keys must be among `keys` if any are given. Returns the others.
Result<std::vector<std::string>> take_settings(Words words, const std::vector<std::string>& keys,
                                               const std::string& prefix,
                                               google::protobuf::Message& message) {
  std::vector<std::string> plain;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) {
      plain.push_back(word);
      continue;
    }
    const std::string key = word.substr(0, equals);
    if (!keys.empty() && std::ranges::count(keys, key) == 0) return unknown_name("key", key, keys);
    FLOTILLA_TRY(set_key(prefix + key, word.substr(equals + 1), message));
  }
  return plain;
}

/// As messages/mission/faults.hpp joins them.
std::string joined(Words targets) {
  std::string text;
  for (const std::string& target : targets) text += (text.empty() ? "" : "/") + target;
  return text;
}

Result<> parse_fault(Words words, pb::Fault& fault) {
  if (words.empty()) return invalid("write: fault KIND [TARGET...] [for_s=S] [size=X] [share=X]");
  FLOTILLA_TRY(set_key("kind", words[0], fault));
  const std::vector<std::string> targets = FLOTILLA_TRY(
      take_settings(words.subspan(1), {"for_s", "size", "share", "launch", "target"}, "", fault));
  if (!targets.empty()) fault.set_target(joined(targets));
  return validate(fault);
}

/// Any other word is a target, even with '=' in it.
Result<> parse_heal(Words words, pb::Command& command) {
  constexpr std::string_view kKind = "kind=";
  std::vector<std::string> targets;
  for (const std::string& word : words) {
    if (word.starts_with(kKind))
      FLOTILLA_TRY(set_key("kind", word.substr(kKind.size()), *command.mutable_heal()));
    else
      targets.push_back(word);
  }
  command.set_boat(joined(targets));
  return {};
}

Result<pb::Place> parse_place(Words words) {
  pb::Place place;
  place.set_x(FLOTILLA_TRY(parse_number(words[0])));
  place.set_y(FLOTILLA_TRY(parse_number(words[1])));
  return place;
}

Result<> parse_zone(const std::string& verb, Words words, Change& change) {
  const bool is_priority = change.kind() == Change::PRIORITY;
  std::vector<std::string> keys = {"radius_m"};
  if (is_priority) keys.emplace_back("weight");
  const std::vector<std::string> plain = FLOTILLA_TRY(take_settings(words, keys, "", change));
  const bool is_circle = plain.size() == 3 && change.has_radius_m();
  const bool is_polygon = plain.size() >= 7 && plain.size() % 2 == 1;
  if (plain.size() != 2 && !is_circle && !is_polygon) {
    return invalid(
        "write: {0} NAME FILE, {0} NAME LON LAT radius_m=M, or {0} NAME and the LON LAT of each "
        "corner",
        verb);
  }
  change.set_name(plain[0]);
  if (plain.size() == 2) change.set_file(plain[1]);
  for (std::size_t i = 1; i + 1 < plain.size(); i += 2)
    *(is_circle ? change.mutable_place() : change.add_area()) =
        FLOTILLA_TRY(parse_place(Words(plain).subspan(i)));
  return validate(change);
}

Result<> parse_change(const std::string& verb, Words words, Change& change) {
  switch (change.kind()) {
    case Change::GOTO:
      if (words.size() != 3) return invalid("write: goto BOAT LON LAT");
      change.set_boat(words[0]);
      *change.mutable_place() = FLOTILLA_TRY(parse_place(words.subspan(1)));
      return validate(change);
    case Change::HOLD:
    case Change::LIFT:
      if (words.size() != 1) return invalid("{} takes one name", verb);
      change.kind() == Change::HOLD ? change.set_boat(words[0]) : change.set_name(words[0]);
      return validate_name(words[0]);
    case Change::PLANNER: {
      const auto names = FLOTILLA_TRY(take_settings(words, {}, "planner.", change));
      if (names.size() != 1) return invalid("write: planner NAME [OPTION=VALUE...]");
      change.mutable_planner()->set_name(names[0]);
      return validate(change);
    }
    default:
      return parse_zone(verb, words, change);
  }
}

Result<> parse_plain(const std::string& name, Words words, pb::Command& command) {
  const pb::Command::Verb verb = command.verb();
  const bool needs_word = verb == pb::Command::DROP || verb == pb::Command::TIME_SCALE;
  const bool takes_word = needs_word || verb == pb::Command::RECALL || verb == pb::Command::RESUME;
  if (words.size() > (takes_word ? 1 : 0))
    return invalid("{} does not take '{}'", name, words.back());
  if (needs_word && words.empty())
    return invalid("{} needs {}", name, verb == pb::Command::DROP ? "a boat" : "a number");
  if (verb == pb::Command::TIME_SCALE) return set_key("time_scale", words[0], command);
  if (words.empty()) return {};
  command.set_boat(words[0]);
  return validate_name(words[0]);
}

}  // namespace

Result<pb::Command> parse_command(const std::vector<std::string>& words) {
  if (words.empty()) return invalid("give a command, such as status");
  const std::string& verb = words[0];
  const Words rest = Words(words).subspan(1);
  pb::Command command;
  // `hold` alone is for the fleet, and `resume` undoes more than a hold.
  if (Change change; set_key("kind", verb, change) && change.kind() != Change::RESUME &&
                     !(change.kind() == Change::HOLD && rest.empty())) {
    FLOTILLA_TRY(parse_change(verb, rest, change));
    command.set_verb(pb::Command::CHANGE);
    *command.mutable_change() = std::move(change);
    return command;
  }
  if (!set_key("verb", verb, command) || command.verb() == pb::Command::CHANGE) {
    std::vector<std::string> verbs =
        spec_of(*pb::Command::descriptor()->FindFieldByName("verb")).choices;
    std::erase(verbs, "change");
    verbs.insert(verbs.end(), {"goto", "keep-out", "priority", "lift", "planner"});
    return unknown_name("command", verb, verbs);
  }
  if (command.verb() == pb::Command::FAULT) {
    FLOTILLA_TRY(parse_fault(rest, *command.mutable_fault()));
  } else if (command.verb() == pb::Command::HEAL) {
    FLOTILLA_TRY(parse_heal(rest, command));
  } else {
    FLOTILLA_TRY(parse_plain(verb, rest, command));
  }
  FLOTILLA_TRY(validate(command));
  return command;
}

}  // namespace flotilla
