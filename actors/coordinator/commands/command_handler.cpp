#include "actors/coordinator/commands/command_handler.hpp"

#include <utility>

#include "actors/coordinator/commands/commands.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {

Result<> CommandHandler::handle(const Message& request, double now_s, Effects& effects) {
  constexpr std::size_t kCommandsRemembered = 256;
  if (request.peer.sender.role == Sender::Role::kBoat) {
    return invalid("the key '{}' is a boat's, and cannot give operator commands",
                   request.peer.sender.key);
  }
  const pb::Command& command = request.envelope.command();
  Exchange asked{command.id(), request.envelope.from(), request.peer};
  if (command.verb() == pb::Command::STATUS) {
    reply(asked, now_s, effects);
    return {};
  }

  auto exchange = std::ranges::find(recent_, command.id(), &Exchange::id);
  if (exchange == recent_.end()) {
    asked.outcome = execute(command, parts_, extension_, now_s, effects);
    if (asked.outcome) {
      // Even one that changes nothing rests on earlier changes, which may not be on disk yet.
      parts_.record.change_state();
      asked.commit = parts_.record.next_commit();
    }
    if (recent_.size() == kCommandsRemembered) recent_.pop_front();
    exchange = recent_.insert(recent_.end(), std::move(asked));
  }
  exchange->peer = request.peer;
  exchange->waiting = true;
  if (parts_.record.is_stored(exchange->commit)) reply(*exchange, now_s, effects);
  return {};
}

void CommandHandler::answer_waiting(double now_s, Effects& effects) {
  const bool failing = !parts_.record.storage_failure().empty();
  for (Exchange& exchange : recent_) {
    if (exchange.waiting && (failing || parts_.record.is_stored(exchange.commit)))
      reply(exchange, now_s, effects);
  }
}

void CommandHandler::reply(Exchange& exchange, double now_s, Effects& effects) {
  exchange.waiting = false;
  pb::Envelope message = envelope(kCoordinator, exchange.from);
  pb::Reply& reply = *message.mutable_reply();
  reply.set_id(exchange.id);
  if (!exchange.outcome) {
    reply.set_error(fmt::format("{:.250}", exchange.outcome.error().message));
    return effects.send(std::move(message), exchange.peer);
  }
  if (parts_.record.is_stored(exchange.commit)) {
    *reply.mutable_status() = status_(now_s);
    reply.mutable_status()->set_note(exchange.outcome->note);
  } else {
    reply.set_storage_failure(fmt::format("{:.250}", parts_.record.storage_failure()));
  }
  effects.send(std::move(message), exchange.peer);
  for (Message& held : std::exchange(exchange.outcome->after_reply, {}))
    effects.messages.push_back(std::move(held));
}

}  // namespace flotilla
