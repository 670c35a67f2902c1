// Receding-horizon planning for the least expected map error. docs/horizon.md explains the method.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "planners/horizon/budget.hpp"
#include "planners/horizon/decision.hpp"
#include "planners/registry.hpp"

namespace flotilla::horizon {
namespace {

struct FleetKey {
  int part = 0;  ///< Of the water.
  std::uint64_t sensors = 0;
  /// All of its boats' sensors are stuck. They sail on in case those recover, while the other
  /// fleets cover the water without them.
  bool is_stuck = false;

  auto operator<=>(const FleetKey&) const = default;
};
using Fleets = std::map<FleetKey, Fleet>;

/// One plan draws up or optimises about so many routes at most, so that no boat waits long when
/// thousands ask at once.
constexpr int kMaxRoutesPerPlan = 100;
/// With more boats asking than this, those routes would serve few of them and hold up all.
constexpr std::ptrdiff_t kMaxAskingToOptimise = 250;

std::vector<std::size_t> parameters_in(std::uint64_t sensors, std::size_t count) {
  std::vector<std::size_t> parameters;
  for (std::size_t parameter = 0; parameter < count; ++parameter) {
    if (BoatView{.sensors = sensors}.measures(parameter)) parameters.push_back(parameter);
  }
  return parameters;
}

/// Nothing for a boat that can do no work.
std::optional<FleetKey> key_of(const PlanRequest& request, const BoatView& boat) {
  const std::size_t count = request.models.size();
  const std::uint64_t sensors = count < 64 ? boat.sensors & ((1ULL << count) - 1) : boat.sensors;
  const bool has_retired = !boat.asking && std::holds_alternative<Retire>(boat.task);
  if (sensors == 0 || has_retired || !(boat.range_left_m > 0)) return std::nullopt;
  const std::uint64_t sound = sensors & ~boat.stuck_sensors;
  return FleetKey{request.water.part_of(boat.position), sound == 0 ? sensors : sound, sound == 0};
}

std::vector<const Fleet*> companions_of(const FleetKey& key, const Fleets& fleets) {
  std::vector<const Fleet*> companions;
  for (auto other = fleets.lower_bound({key.part});
       other != fleets.end() && other->first.part == key.part; ++other) {
    if (other->first != key) companions.push_back(&other->second);
  }
  return companions;
}

/// Brings each fleet up to date with the request. True if any region has changed.
bool update(const PlanRequest& request, Fleets& fleets) {
  std::map<FleetKey, std::vector<std::size_t>> boats;
  double range_m = 0;
  for (std::size_t index = 0; index < request.boats.size(); ++index) {
    const std::optional<FleetKey> key = key_of(request, request.boats[index]);
    if (!key) continue;
    boats[*key].push_back(index);
    range_m += planned_range_m(request.boats[index]);
  }
  bool changed =
      std::erase_if(fleets, [&](const auto& fleet) { return !boats.contains(fleet.first); }) > 0;
  std::optional<double> stops_per_m;
  if (request.stops_left) stops_per_m = *request.stops_left / range_m;
  double stops = 0;
  for (const auto& [key, own] : boats) {
    Fleet& fleet =
        fleets.try_emplace(key, parameters_in(key.sensors, request.models.size())).first->second;
    fleet.enrol(request, own, stops_per_m);
    stops += fleet.stops();
  }
  for (auto& [key, fleet] : fleets) {
    if (request.stops_left && stops > 0)
      fleet.scale_stops(request.goal, *request.stops_left / stops);
    changed = fleet.update(request) || changed;
    fleet.set_companions(companions_of(key, fleets));
  }
  return changed;
}

/// Fleets with different sensors overlap, so of each part of the water only the largest is shown.
std::vector<BoatRegion> regions_of(const Fleets& fleets) {
  std::map<int, const Fleet*> largest;
  for (const auto& [key, fleet] : fleets) {
    const Fleet*& shown = largest[key.part];
    if (shown == nullptr || fleet.members().size() > shown->members().size()) shown = &fleet;
  }
  std::vector<BoatRegion> regions;
  for (const auto& [part, fleet] : largest) {
    for (const Member& member : fleet->members()) {
      if (!member.boat || member.region.empty()) continue;
      Path& places = regions.emplace_back(BoatRegion{member.name, {}}).places;
      for (const std::size_t cell : member.region)
        places.push_back(fleet->survey().cells().centre(cell));
    }
  }
  return regions;
}

class HorizonPlanner final : public Planner {
 public:
  explicit HorizonPlanner(const Options& options)
      : settings_{options.flag("intentional"), options.number("effort")} {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    Fleets fleets = std::exchange(forecast_, {});  // A throw must not leave half an update.
    const bool repartitioned = update(request, fleets);
    const auto asking = std::ranges::count(request.boats, true, &BoatView::asking);
    int routes_left = asking > kMaxAskingToOptimise ? 0 : kMaxRoutesPerPlan;
    Plan plan = answer_each(request, [&](std::size_t index) -> Task {
      const BoatView& boat = request.boats[index];
      const std::optional<FleetKey> key = key_of(request, boat);
      if (!key) return Retire{};
      Fleet& fleet = fleets.at(*key);
      return decide(request, settings_, fleet, fleet.id_of(boat.name), routes_left, rng);
    });
    if (repartitioned) plan.regions = regions_of(fleets);
    forecast_ = std::move(fleets);
    return plan;
  }

 private:
  Settings settings_;
  /// A cache, like the session's models. After a restart it is worked out again from the samples
  /// and the boats, so nothing is stored, and the memory of an earlier version is passed over.
  mutable Fleets forecast_;
};

using enum OptionSpec::Type;

const PlannerRegistry::Add kHorizon(
    {.name = "horizon",
     .summary = "Optimises the rest of each route for the least expected map error",
     .options = {{"intentional", kFlag, "false",
                  "Also use the goals that other boats are heading for"},
                 {"effort", kNumber, "1", "Scales the work done for each decision", 0.1, 100},
                 {"joint_boats", kInteger, "12", "Has no effect. Stored missions may name it", 0,
                  64}},
     .make = make_planner_from<HorizonPlanner>,
     .role = PlannerRole::kDefault,
     .heeds_priority_areas = true});

}  // namespace
}  // namespace flotilla::horizon
