#pragma once

#include <deque>
#include <functional>

#include "actors/coordinator/extension.hpp"

namespace flotilla {

/// The protocol of operators' commands. A command acts at once and only once, however often it is
/// repeated, and is confirmed only when it is on disk.
class CommandHandler {
 public:
  using StatusSource = std::function<pb::Status(double now_s)>;

  CommandHandler(CoordinatorParts parts, const CoordinatorExtension* extension, StatusSource status)
      : parts_(parts), extension_(extension), status_(std::move(status)) {}

  /// Fails if the sender may give no commands at all.
  Result<> handle(const Message& request, double now_s, Effects& effects);
  /// Call after each commit, failed or not: it answers the commands that waited for it.
  void answer_waiting(double now_s, Effects& effects);

 private:
  struct Exchange {
    std::uint64_t id = 0;
    std::string from;
    Peer peer;
    Result<CommandOutcome> outcome = {};
    std::uint64_t commit = 0;  ///< The one that stores it, or zero if nothing need be stored.
    bool waiting = false;      ///< Its sender has asked, and has had no reply since.
  };

  void reply(Exchange& exchange, double now_s, Effects& effects);

  CoordinatorParts parts_;
  const CoordinatorExtension* extension_;
  StatusSource status_;
  std::deque<Exchange> recent_;
};

}  // namespace flotilla
