#include <map>

#include "actors/boat/reporting/journal.hpp"
#include "sim/chaos/checker.hpp"
#include "sim/chaos/record_checks.hpp"

namespace flotilla {
namespace {

using pb::Fault;

class SampleChecker final : public Checker {
 public:
  using Checker::Checker;

  void sent(const std::string& address, const Message& message) override {
    if (message.envelope.has_heartbeat()) check_journalled(address, message.envelope.heartbeat());
    if (message.envelope.has_order())
      check_acknowledged(message.envelope.to(), message.envelope.order());
  }

  void ended(const pb::Record& record) override {
    const StoredJournals stored(record);
    if (const auto& disorder = stored.disorder()) return fail(1, disorder->what);
    for (const SimulatedBoat& boat : mission().boats()) {
      const bool reconnected = is_in_reach(boat) && !has_fault(boat.name, [](const Fault& fault) {
                                 return fault_kind(fault.kind()).lasts && !fault.has_for_s();
                               });
      if (const auto found = stored.compare(on_disk(boat), reconnected))
        return fail(1, found->what);
    }
  }

 private:
  struct Stream {
    JournalContents on_disk;  ///< As far as it has been read.
    std::uint64_t acknowledged = 0;
  };

  JournalContents on_disk(const SimulatedBoat& boat) {
    auto contents = boat.journal->durable_contents().and_then(parse_journal);
    if (!contents)
      fail(1, fmt::format("{}'s journal is unreadable: {}", boat.name, contents.error().message));
    return contents.value_or(JournalContents{});
  }

  /// Whether it should have got there is for the safety checker to say.
  [[nodiscard]] bool is_in_reach(const SimulatedBoat& boat) const {
    const std::optional<Disc> reach = radio_reach(*mission().world().scenario);
    return !reach || reach->contains(boat.hull->true_position());
  }

  [[nodiscard]] bool has_standby() const {
    return has_fault(kCoordinator,
                     [](const Fault& fault) { return fault.kind() == Fault::FAILOVER; });
  }

  void check_journalled(const std::string& boat, const pb::Heartbeat& heartbeat) {
    std::string& journal = journals_[heartbeat.incarnation()];
    if (heartbeat.has_journal()) journal = heartbeat.journal();
    if (heartbeat.entries().empty()) return;
    const std::uint64_t index = heartbeat.entries().rbegin()->index();
    JournalContents& seen = streams_[journal].on_disk;
    if (index <= seen.entries.size()) return;
    const auto file = std::ranges::find(mission().boats(), boat, &SimulatedBoat::name)->journal;
    const std::string bytes = file->durable_contents().value_or("");
    if (bytes.size() < seen.whole_bytes || !parse_whole_frames(bytes, seen) ||
        index > seen.entries.size())
      fail(1, fmt::format("{} sent entry {} before it was on its disk", boat, index));
  }

  void check_acknowledged(const std::string& boat, const pb::Order& order) {
    const std::string& journal = journals_[order.incarnation()];
    const std::uint64_t before =
        std::exchange(streams_[journal].acknowledged, order.stored_index());
    if (order.stored_index() > before &&
        !mission().store().holds(boat, journal, order.stored_index())) {
      fail(1, fmt::format("entry {} of {} was acknowledged before it was stored",
                          order.stored_index(), boat));
    }
    if (store_goes_back()) return;
    if (order.epoch() < last_order_.first && has_standby()) {
      if (clock_is_in_bounds(kCoordinator))
        fail(2, "a coordinator gave orders after it was replaced");
      return;
    }
    if (order.stored_index() < before)
      fail(5, fmt::format("the coordinator forgot entries of {}", boat));
    const std::pair position(order.epoch(), order.serial());
    if (std::exchange(last_order_, position) >= position)
      fail(5, "a restarted coordinator used an epoch again");
  }

  std::map<std::uint64_t, std::string> journals_;  ///< By incarnation.
  std::map<std::string, Stream> streams_;          ///< By journal.
  std::pair<std::uint64_t, std::uint64_t> last_order_;
};

}  // namespace

CheckerPointer sample_checker(const VirtualMission& mission, std::optional<Violation>& first) {
  return std::make_unique<SampleChecker>(mission, first);
}

}  // namespace flotilla
