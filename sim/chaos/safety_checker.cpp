#include <map>
#include <set>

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
             report->second.phase() != pb::Report::STRANDED && is_running(boat.name) &&
             settings().fleet().must_return();
    });
  }

  void ended(const pb::Record& /*record*/) override {
    for (const SimulatedBoat& boat : mission().boats()) {
      SimulatedHull& hull = *boat.hull;
      hull.catch_up();
      const bool in_bounds = can_steer(boat.name);
      if (in_bounds && hull.has_hit_land()) fail(4, fmt::format("{} ran aground", boat.name));
      if (!settings().fleet().must_return() || !is_running(boat.name)) continue;
      const double margin_m = mission().world().scenario->water().spec().shore_margin_m;
      if (distance_m(hull.true_position(), hull.home()) <=
          2 * margin_m + 3 * hull.arrival_radius_m())
        continue;

      const pb::Report& last = reports_[boat.name];
      const bool has_fix = !lasts_for_good(boat.name, {Fault::GPS_LOSS, Fault::MOTOR_STALL});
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
  [[nodiscard]] bool lasts_for_good(const std::string& boat,
                                    const std::set<Fault::Kind>& kinds) const {
    return has_fault(boat, [&](const Fault& fault) {
      return kinds.contains(fault.kind()) && !fault.has_for_s();
    });
  }

  [[nodiscard]] bool is_running(const std::string& boat) const {
    return !lasts_for_good(boat, {Fault::CRASH, Fault::PAUSE, Fault::POWER_CUT, Fault::DISK_WIPE});
  }

  [[nodiscard]] bool can_steer(const std::string& boat) const {
    const pb::BoatSettings own = boat_settings(settings(), boat);
    const double speed_mps = own.has_speed_mps() ? own.speed_mps() : settings().fleet().speed_mps();
    const double spare_m = settings().map().shore_margin_m() - 3 * settings().fleet().gps_error_m();
    const bool stalls =
        has_fault(boat, [](const Fault& fault) { return fault.kind() == Fault::MOTOR_STALL; });
    return spare_m > 0 && !has_fault(boat, [&](const Fault& fault) {
             return (fault.kind() == Fault::GPS_JUMP && size_of(fault) >= spare_m) ||
                    (fault.kind() == Fault::CURRENT && (stalls || size_of(fault) >= speed_mps));
           });
  }

  std::map<std::string, pb::Report> reports_;
};

}  // namespace

CheckerPointer safety_checker(const VirtualMission& mission, std::optional<Violation>& first) {
  return std::make_unique<SafetyChecker>(mission, first);
}

}  // namespace flotilla
