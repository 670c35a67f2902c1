#include "core/mission/closest_approach.hpp"
#include "sim/chaos/bounds.hpp"
#include "sim/chaos/checker.hpp"

namespace flotilla {
namespace {

class SeparationChecker final : public Checker {
 public:
  using Checker::Checker;

  void ended(const pb::Record& /*record*/) override {
    const FaultBounds bounds(*mission().world().scenario, mission().world().faults);
    std::vector<std::vector<TrackFix>> tracks;
    for (const SimulatedBoat& boat : mission().boats()) {
      boat.hull->catch_up();
      std::vector<TrackFix>& track = tracks.emplace_back();
      if (!bounds.can_keep_apart(boat.name)) continue;
      track = boat.hull->true_track(-kNever, true);
      // One that is stranded or dead is still there.
      track.push_back(track.back());
      track.back().time_s = mission().world().time_s();
    }
    const auto closest = closest_approach(tracks, [](std::size_t, std::size_t) { return true; });
    if (!closest || closest->distance_m >= settings().fleet().separation_m()) return;
    fail(8,
         fmt::format("{} and {} came within {:.1f} m", mission().boats()[closest->one].name,
                     mission().boats()[closest->other].name, closest->distance_m),
         closest->time_s);
  }
};

}  // namespace

CheckerPointer separation_checker(const VirtualMission& mission, std::optional<Violation>& first) {
  return std::make_unique<SeparationChecker>(mission, first);
}

}  // namespace flotilla
