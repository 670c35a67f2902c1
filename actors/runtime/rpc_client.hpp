#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "actors/runtime/message_router.hpp"

namespace flotilla {

/// Lets ordinary threads put a question to an actor, here or over the uplink, and wait for the
/// answer. Only for real time.
class RpcClient final : public Mailbox {
 public:
  static std::shared_ptr<RpcClient> attach(MessageRouter& router);

  /// Repeats the question until it is answered or refused. Nothing means that time ran out.
  std::optional<Result<pb::Envelope>> ask(pb::Envelope question, double timeout_s,
                                          double first_wait_s = 0.05);
  /// Succeeds only once the command is carried out and stored.
  Result<pb::Status> command(pb::Command command, double timeout_s = 10);

  void post(Message message) override;

  explicit RpcClient(MessageRouter& router) : router_(router) {}

 private:
  MessageRouter& router_;
  std::mutex one_question_;
  std::mutex mutex_;
  std::condition_variable answered_;
  std::uint64_t command_id_ = 0;
  std::optional<pb::Envelope> answer_;
};

/// For identifiers that must differ between runs. Never call it in virtual time.
std::uint64_t entropy();

}  // namespace flotilla
