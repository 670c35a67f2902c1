#include <set>

#include "actors/boat/reporting/journal.hpp"
#include "actors/coordinator/record/mission_record.hpp"
#include "sim/chaos/checker.hpp"

namespace flotilla {
namespace {

class LimitsChecker final : public Checker {
 public:
  using Checker::Checker;

  void received(const std::string& /*address*/, const Message& message) override {
    if (const auto* planned = message.payload_as<PlanDone>())
      busy_.erase({kPlanWorker, planned->epoch});
    if (const auto* stored = message.payload_as<CommitDone>())
      busy_.erase({kStoreWorker, stored->epoch});
  }

  void sent(const std::string& /*address*/, const Message& message) override {
    if (message.peer.sender.connection == VirtualMission::kOutsider &&
        !message.envelope.has_refusal()) {
      fail(7, "a key was heeded beyond its own boats");
    }
    if (message.envelope.heartbeat().entries_size() > Journal::kEntriesPerHeartbeat)
      fail(6, "a heartbeat is over its limit");
    if (const auto* plan = message.payload_as<StartPlan>()) occupy(kPlanWorker, plan->epoch);
    if (const auto* commit = message.payload_as<StartCommit>()) {
      occupy(kStoreWorker, commit->changes->epoch());
      if (commit->changes->entries_size() > MissionRecord::kMaxPendingEntries)
        fail(6, "a commit is over its limit");
    }
  }

  /// The hard limits are far off in a small mission, so queues are held to the fleet's own size:
  /// what a link held back for minutes may come at once, but nothing may grow without end.
  void ended(const pb::Record& /*record*/) override {
    constexpr int kMessagesABoat = 2000;
    const int limit =
        std::min(Mailbox::kLimit, kMessagesABoat * static_cast<int>(mission().boats().size()));
    if (mission().deepest_mailbox() > limit)
      fail(6, fmt::format("{} messages piled up in a mailbox", mission().deepest_mailbox()));
    if (mission().deepest_transport_queue() > limit)
      fail(6,
           fmt::format("{} packets piled up in the network", mission().deepest_transport_queue()));
  }

 private:
  void occupy(const std::string& worker, std::uint64_t epoch) {
    if (!busy_.emplace(worker, epoch).second && !store_goes_back())
      fail(6, fmt::format("jobs are piling up at {}", worker));
  }

  std::set<std::pair<std::string, std::uint64_t>> busy_;
};

}  // namespace

CheckerPointer limits_checker(const VirtualMission& mission, std::optional<Violation>& first) {
  return std::make_unique<LimitsChecker>(mission, first);
}

}  // namespace flotilla
