#include "actors/runtime/rpc_client.hpp"

#include <chrono>
#include <random>

#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

constexpr const char* kAddress = "/client";

}  // namespace

std::shared_ptr<RpcClient> RpcClient::attach(MessageRouter& router) {
  auto client = std::make_shared<RpcClient>(router);
  router.add_mailbox(kAddress, client);
  return client;
}

std::optional<Result<pb::Envelope>> RpcClient::ask(pb::Envelope question, double timeout_s,
                                                   double first_wait_s) {
  const std::scoped_lock turn(one_question_);
  question.set_from(kAddress);
  std::unique_lock lock(mutex_);
  // An answer that came just too late still serves if the same thing is asked again.
  if (question.command().id() != command_id_) answer_.reset();
  command_id_ = question.command().id();
  // Soon at first, as a new connection drops what is sent too early; then slowly, as a large
  // answer may be on its way.
  for (double wait_s = first_wait_s; !answer_ && timeout_s > 0;
       wait_s = std::min(2 * wait_s, 2.0)) {
    lock.unlock();
    router_.send({question});
    lock.lock();
    answered_.wait_for(lock, std::chrono::duration<double>(std::min(wait_s, timeout_s)),
                       [this] { return answer_.has_value(); });
    timeout_s -= wait_s;
  }
  if (!answer_) return {};
  pb::Envelope answer = *std::exchange(answer_, std::nullopt);
  if (answer.has_refusal()) return invalid("refused: {}", answer.refusal().reason());
  return answer;
}

Result<pb::Status> RpcClient::command(pb::Command command, double timeout_s) {
  pb::Envelope question = envelope(kAddress, kCoordinator);
  command.set_id(entropy());
  *question.mutable_command() = std::move(command);
  auto answer = ask(std::move(question), timeout_s);
  if (!answer) return failed("the coordinator did not answer within {} s", timeout_s);
  pb::Envelope reply = FLOTILLA_TRY(std::move(*answer));
  if (reply.reply().has_error()) return invalid("{}", reply.reply().error());
  if (reply.reply().has_storage_failure()) {
    return failed(
        "the command is in effect, but is not stored yet, so a restart of the coordinator would "
        "undo it: {}",
        reply.reply().storage_failure());
  }
  return std::move(*reply.mutable_reply()->mutable_status());
}

void RpcClient::post(Message message) {
  const std::scoped_lock lock(mutex_);
  if (!message.envelope.has_refusal() && message.envelope.reply().id() != command_id_) return;
  answer_ = std::move(message.envelope);
  answered_.notify_one();
}

std::uint64_t entropy() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>(1)(device);
}

}  // namespace flotilla
