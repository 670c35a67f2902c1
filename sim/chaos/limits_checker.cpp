#include <set>

#include "actors/boat/journal.hpp"
#include "actors/coordinator/ledger.hpp"
#include "sim/chaos/checker.hpp"

namespace flotilla {
namespace {

class LimitsChecker final : public Checker {
 public:
  using Checker::Checker;

  void received(const std::string& /*address*/, const Letter& letter) override {
    if (const auto* planned = std::any_cast<PlannedParcel>(&letter.parcel))
      busy_.erase({kPlanWorker, planned->epoch});
    if (const auto* stored = std::any_cast<CommittedParcel>(&letter.parcel))
      busy_.erase({kStoreWorker, stored->epoch});
  }

  void sent(const std::string& /*address*/, const Letter& letter) override {
    if (letter.peer.sender.connection == VirtualMission::kOutsider &&
        !letter.envelope.has_refusal()) {
      fail(7, "a key was heeded beyond its own boats");
    }
    if (letter.envelope.heartbeat().entries_size() > Journal::kEntriesPerHeartbeat)
      fail(6, "a heartbeat is over its limit");
    if (const auto* plan = std::any_cast<PlanParcel>(&letter.parcel))
      occupy(kPlanWorker, plan->epoch);
    if (const auto* commit = std::any_cast<CommitParcel>(&letter.parcel)) {
      occupy(kStoreWorker, commit->changes->epoch());
      if (commit->changes->entries_size() > Ledger::kMaxPendingEntries)
        fail(6, "a commit is over its limit");
    }
  }

 private:
  void occupy(const std::string& worker, std::uint64_t epoch) {
    if (!busy_.emplace(worker, epoch).second)
      fail(6, fmt::format("jobs are piling up at {}", worker));
  }

  std::set<std::pair<std::string, std::uint64_t>> busy_;
};

}  // namespace

CheckerPointer limits_checker(const VirtualMission& mission, std::optional<Violation>& first) {
  return std::make_unique<LimitsChecker>(mission, first);
}

}  // namespace flotilla
