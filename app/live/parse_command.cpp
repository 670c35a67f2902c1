#include "app/live/parse_command.hpp"

#include "app/shell/settings.hpp"
#include "messages/validate.hpp"

namespace flotilla {
namespace {

Result<> parse_fault(const std::vector<std::string>& words, pb::Fault& fault) {
  if (words.size() < 2) return invalid("write: fault KIND [TARGET] [for_s=S] [size=X]");
  FLOTILLA_TRY(set_key("kind", words[1], fault));
  for (std::size_t i = 2; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    if (i == 2 && equals == std::string::npos) {
      fault.set_target(words[i]);
    } else if (equals == std::string::npos || words[i].starts_with("at_s=")) {
      return invalid("'{}' is not for_s=S, size=X or launch=[LON,LAT]", words[i]);
    } else {
      FLOTILLA_TRY(set_key(words[i].substr(0, equals), words[i].substr(equals + 1), fault));
    }
  }
  return {};
}

}  // namespace

Result<pb::Command> parse_command(const std::vector<std::string>& words) {
  using pb::Command;
  if (words.empty()) return invalid("give a command, such as status");
  Command command;
  FLOTILLA_TRY(set_key("verb", words[0], command));
  const Command::Verb verb = command.verb();
  if (verb == Command::FAULT) {
    FLOTILLA_TRY(parse_fault(words, *command.mutable_fault()));
    return command;
  }
  const bool needs_word = verb == Command::DROP || verb == Command::TIME_SCALE;
  const bool takes_word = needs_word || verb == Command::RECALL || verb == Command::RESUME;
  if (words.size() > (takes_word ? 2 : 1))
    return invalid("{} does not take '{}'", words[0], words.back());
  if (needs_word && words.size() < 2)
    return invalid("{} needs {}", words[0], verb == Command::DROP ? "a boat" : "a number");
  if (verb == Command::TIME_SCALE) {
    FLOTILLA_TRY(set_key("time_scale", words[1], command));
  } else if (words.size() == 2) {
    FLOTILLA_TRY(validate_name(words[1]));
    command.set_boat(words[1]);
  }
  return command;
}

}  // namespace flotilla
