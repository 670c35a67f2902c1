#include <map>

#include "sim/chaos/bounds.hpp"
#include "sim/chaos/checker.hpp"

namespace flotilla {
namespace {

using pb::Fault;

class SafetyChecker final : public Checker {
 public:
  using Checker::Checker;

  void sent(const std::string& address, const Message& message) override {
    if (message.envelope.has_heartbeat()) reports_[address] = message.envelope.heartbeat().report();
  }

  [[nodiscard]] bool undecided() const override {
    return std::ranges::any_of(mission().boats(), [&](const SimulatedBoat& boat) {
      const auto report = reports_.find(boat.name);
      return report != reports_.end() && report->second.phase() != pb::Report::HOME &&
             report->second.phase() != pb::Report::STRANDED && bounds_.is_running(boat.name) &&
             settings().fleet().must_return();
    });
  }

  void ended(const pb::Record& record) override {
    for (const SimulatedBoat& boat : mission().boats()) {
      SimulatedHull& hull = *boat.hull;
      hull.catch_up();
      const bool in_bounds = bounds_.can_steer(boat.name);
      if (in_bounds && hull.has_hit_land()) fail(4, fmt::format("{} ran aground", boat.name));
      if (hull.has_turned_into_land()) fail(4, fmt::format("{} turned into the shore", boat.name));
      if (!settings().fleet().must_return() || !bounds_.is_running(boat.name)) continue;
      const double margin_m = mission().world().scenario->water().spec().shore_margin_m;
      if (distance_m(hull.true_position(), hull.home()) <=
          2 * margin_m + 3 * hull.arrival_radius_m())
        continue;

      const pb::Report& last = reports_[boat.name];
      const bool is_shut_out = record.state().zones().version() > 0 &&
                               (last.obstruction() == pb::Report::NO_WAY_HOME ||
                                last.obstruction() == pb::Report::HOME_BEYOND_RANGE);
      if (is_shut_out || may_be_obstructed(boat)) continue;
      const bool has_fix =
          !bounds_.lasts_for_good(boat.name, {Fault::GPS_LOSS, Fault::MOTOR_STALL});
      if (in_bounds && has_fix && hull.wasted_share() <= settings().fleet().reserve()) {
        fail(4, fmt::format("{} did not get home ({})", boat.name, last.trouble()));
      }
      // Swept or misled once it was home, it has no way to know better.
      if (last.trouble().empty() && (in_bounds || last.phase() != pb::Report::HOME)) {
        fail(4, fmt::format("{} is adrift, and has not said so", boat.name));
      }
    }
  }

 private:
  /// Another boat was out of action, and may have lain in its way or at its dock.
  [[nodiscard]] bool may_be_obstructed(const SimulatedBoat& boat) const {
    const pb::Report& last = reports_.at(boat.name);
    const bool has_said_so = boat.hull->is_ashore() ||
                             last.obstruction() == pb::Report::WAY_BLOCKED ||
                             last.obstruction() == pb::Report::DOCK_BLOCKED;
    return has_said_so && std::ranges::any_of(mission().boats(), [&](const SimulatedBoat& other) {
             return &other != &boat && has_fault(other.name, [](const Fault&) { return true; });
           });
  }

  FaultBounds bounds_{*mission().world().scenario, mission().world().faults};
  std::map<std::string, pb::Report> reports_;
};

}  // namespace

CheckerPointer safety_checker(const VirtualMission& mission, std::optional<Violation>& first) {
  return std::make_unique<SafetyChecker>(mission, first);
}

}  // namespace flotilla
