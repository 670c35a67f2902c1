#include <map>

#include "messages/wire/wire.hpp"
#include "sim/chaos/checker.hpp"

namespace flotilla {
namespace {

class LeaseChecker final : public Checker {
 public:
  using Checker::Checker;

  void received(const std::string& address, const Message& message) override {
    if (!message.envelope.has_order()) return;
    const pb::Order& order = message.envelope.order();
    Watched& boat = boats_[address];
    const auto sent = boat.true_sent_s.find(order.heartbeat_sent_s());
    if (order.incarnation() != boat.incarnation || sent == boat.true_sent_s.end() ||
        order.lease_s() == 0)
      return;
    double& ends_s = boat.lease_ends_s[order.revision()];
    ends_s = std::max(ends_s, sent->second + order.lease_s() / (1 - kDrift));
    if (now_s() < sent->second + order.lease_s() / (1 + kDrift)) {
      boat.newest_revision = std::max(boat.newest_revision, order.revision());
    }
  }

  void sent(const std::string& address, const Message& message) override {
    if (message.envelope.has_heartbeat()) check_work(address, message.envelope.heartbeat());
    if (const pb::Order& order = message.envelope.order(); order.has_revision()) {
      Watched& boat = boats_[message.envelope.to()];
      const std::pair issue(order.epoch(), order.revision());
      if (std::exchange(boat.issue, issue) != issue) boat.issued_s[order.revision()] = now_s();
    }
    if (const auto* payload = message.payload_as<StartPlan>()) check_partition(payload->job);
  }

 private:
  struct Watched {
    std::uint64_t incarnation = 0;
    std::map<double, double> true_sent_s;
    std::map<std::uint64_t, double> lease_ends_s;  ///< By revision, in true time.
    std::uint64_t newest_revision = 0;             ///< That surely reached it in time.
    std::pair<std::uint64_t, std::uint64_t> issue;
    std::map<std::uint64_t, double> issued_s;
    double working_until_s = 0;
    double left_out_s = -1;  ///< When a plan last gave its water to others.
  };

  [[nodiscard]] bool clocks_in_bounds(const std::string& boat) const {
    return clock_is_in_bounds(boat) && clock_is_in_bounds(kCoordinator);
  }

  void check_work(const std::string& name, const pb::Heartbeat& heartbeat) {
    Watched& boat = boats_[name];
    if (std::exchange(boat.incarnation, heartbeat.incarnation()) != heartbeat.incarnation()) {
      boat.lease_ends_s.clear();
      boat.newest_revision = 0;
    }
    boat.true_sent_s[heartbeat.sent_s()] = now_s();
    const bool working = heartbeat.report().phase() == pb::Report::WORKING;
    boat.working_until_s = working ? now_s() + Timing(settings().link(), 1).watchdog_s() : 0;
    if (!working || !clocks_in_bounds(name)) return;
    const std::uint64_t revision = heartbeat.report().revision();
    if (revision < boat.newest_revision)
      fail(2, fmt::format("{} obeys an order that was replaced", name));
    if (now_s() > boat.lease_ends_s[revision]) fail(2, fmt::format("{} works with no lease", name));
    if (boat.left_out_s > boat.issued_s[revision])
      fail(3, fmt::format("{} works in water that was handed on", name));
  }

  void check_partition(const PlanJob& job) {
    if (store_goes_back()) return;
    for (auto& [name, boat] : boats_) {
      if (std::ranges::binary_search(job.boats, name, {}, &BoatView::name)) continue;
      boat.left_out_s = now_s();
      if (now_s() < boat.working_until_s && clocks_in_bounds(name)) {
        fail(3, fmt::format("{}'s water was handed on while it was at work", name));
      }
    }
  }

  std::map<std::string, Watched> boats_;
};

}  // namespace

CheckerPointer lease_checker(const VirtualMission& mission, std::optional<Violation>& first) {
  return std::make_unique<LeaseChecker>(mission, first);
}

}  // namespace flotilla
