#include "sim/chaos/fault_draw.hpp"

#include <algorithm>

#include "core/rng.hpp"
#include "messages/convert/zones.hpp"
#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/mission/planner_command.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

using pb::Fault;

double log_uniform(Rng& rng, double low, double high) {
  return low * std::pow(high / low, rng.uniform());
}

double draw_size(Fault::Kind kind, bool for_good, const Scenario& scenario, Rng& rng) {
  const pb::Mission& mission = scenario.mission;
  const double sign = rng.chance(0.5) ? 1 : -1;
  switch (kind) {
    case Fault::LOSS:
      return rng.uniform(0.05, for_good ? 0.6 : 0.95);
    case Fault::DUPLICATE:
      return rng.uniform(0.1, 1);
    case Fault::REORDER:
    case Fault::DELAY:
      return log_uniform(rng, 0.02, for_good ? 0.2 : 4) * mission.link().lease_s();
    case Fault::CLOCK_JUMP:
      return sign * log_uniform(rng, 1, 1e6);
    case Fault::CLOCK_DRIFT:
      return sign * (rng.chance(0.9) ? rng.uniform(0.01, 0.049) : rng.uniform(0.05, 0.4));
    case Fault::GPS_JUMP:
      return log_uniform(rng, 0.1, 50) * scenario.water().spec().shore_margin_m;
    case Fault::BATTERY_DRAIN:
      return log_uniform(rng, 0.02, 2);
    case Fault::CURRENT:
      return rng.uniform(0.05, 1.3) * mission.fleet().speed_mps();
    default:
      return log_uniform(rng, 0.25, 4) * fault_kind(kind).default_size;
  }
}

/// Three digits keep a printed schedule readable, and it still replays exactly.
double rounded(double value) { return std::stod(fmt::format("{:.3g}", value)); }

/// Boats seldom lie close to land but at their docks, where a fix that jumps into the margin has
/// them turn with little room. One direction suits only some docks, so it strikes the whole fleet.
void move_to_the_launch(Fault& jump, const Scenario& scenario, Rng& rng) {
  jump.clear_target();
  jump.set_at_s(rounded(rng.uniform(0, scenario.mission.fleet().dwell_s())));
  jump.set_size(rounded(rng.uniform(0.6, 1) * scenario.water().spec().shore_margin_m));
}

}  // namespace

std::vector<Fault> draw_faults(const Scenario& scenario) {
  const pb::Mission& mission = scenario.mission;
  Rng rng = Rng(mission.seed()).fork("chaos");
  const double span_s = mission.fleet().range_m() / mission.fleet().speed_mps();
  std::vector<std::string> boats;
  for (const pb::BoatSettings& boat : hosted_boats(mission)) boats.push_back(boat.name());
  const std::string survivor = boats[rng.below(boats.size())];

  std::vector<Fault> faults(3 + rng.below(8 + boats.size()));
  double at_s = 0;
  for (Fault& fault : faults) {
    const FaultKind& kind = fault_kinds()[rng.below(fault_kinds().size())];
    fault.set_kind(kind.kind);
    // Faults that overlap find the bugs, so many follow hard on the last.
    at_s = rng.chance(0.4) ? at_s + rng.uniform(0, 2 * mission.link().lease_s())
                           : rng.uniform(0, span_s);
    fault.set_at_s(std::round(at_s));

    if (kind.kind == Fault::JOIN) {
      fault.set_target(boats.emplace_back(fmt::format("newcomer-{}", boats.size() + 1)));
    } else if (kind.scope == FaultKind::Scope::kStore ||
               (kind.suits_coordinator && rng.chance(0.35))) {
      fault.set_target(kCoordinator);
    } else if (!kind.lasts || rng.chance(0.85)) {
      fault.set_target(boats[rng.below(boats.size())]);
    }
    const bool must_heal = fault.target() == kCoordinator || aims_at(fault, survivor);
    const bool for_good = !must_heal && rng.chance(0.2);
    if (kind.lasts && !for_good) {
      const double shortest_s = mission.link().heartbeat_s();
      fault.set_for_s(rounded(log_uniform(rng, shortest_s, std::max(span_s / 2, 30 * shortest_s))));
    }
    if (kind.default_size != 0) {
      fault.set_size(std::clamp(rounded(draw_size(kind.kind, for_good, scenario, rng)),
                                kind.min_size, kind.max_size));
    }
  }
  for (Fault& fault : faults) {
    if (fault.kind() == Fault::GPS_JUMP && fault.has_for_s() && rng.chance(0.3))
      move_to_the_launch(fault, scenario, rng);
  }
  std::erase_if(faults, [&](const Fault& fault) {
    return fault.target() == survivor &&
           (fault.kind() == Fault::DROP || fault.kind() == Fault::LEAVE);
  });
  std::ranges::stable_sort(faults, {}, &Fault::at_s);
  return faults;
}

std::vector<pb::Change> draw_changes(const Scenario& scenario) {
  constexpr std::size_t kMostChanges = 4;
  const pb::Mission& mission = scenario.mission;
  const WaterMap& water = scenario.water();
  Rng rng = Rng(mission.seed()).fork("changes");
  const double span_s = mission.fleet().range_m() / mission.fleet().speed_mps();
  const std::vector<pb::BoatSettings> boats = hosted_boats(mission);
  std::vector<pb::Change> changes;
  const auto add = [&](pb::Change::Kind kind, double at_s) -> pb::Change& {
    changes.emplace_back().set_kind(kind);
    changes.back().set_at_s(std::round(at_s));
    return changes.back();
  };
  for (std::size_t count = rng.below(kMostChanges + 1); count > 0; --count) {
    const double at_s = rng.uniform(0, span_s);
    const double until_s = at_s + 1 + rng.uniform(0, span_s / 3);
    const std::string& boat = boats[rng.below(boats.size())].name();
    const pb::Place place = place_of(water.nodes()[rng.below(water.nodes().size())], water);
    const double choice = rng.uniform();
    if (choice < 0.25) {
      pb::Change& go = add(pb::Change::GOTO, at_s);
      go.set_boat(boat);
      *go.mutable_place() = place;
    } else if (choice < 0.45) {
      add(pb::Change::HOLD, at_s).set_boat(boat);
      add(pb::Change::RESUME, until_s).set_boat(boat);
    } else if (choice < 0.9) {
      pb::Change& zone = add(choice < 0.75 ? pb::Change::KEEP_OUT : pb::Change::PRIORITY, at_s);
      const std::string name = fmt::format("drawn-{}", count);
      zone.set_name(name);
      *zone.mutable_place() = place;
      zone.set_radius_m(std::ceil(rng.uniform(0.03, 0.15) * std::sqrt(water.area_m2())));
      if (rng.chance(0.5)) add(pb::Change::LIFT, until_s).set_name(name);
    } else {
      // To the same planner, which then starts afresh in mid-mission.
      pb::Mission stored = mission;
      if (!take_planner_command(stored))
        *add(pb::Change::PLANNER, at_s).mutable_planner() = mission.planner();
    }
  }
  return changes;
}

void add_drawn(Scenario& scenario) {
  pb::Mission& mission = scenario.mission;
  for (pb::Change& change : draw_changes(scenario)) *mission.add_changes() = std::move(change);
  std::ranges::stable_sort(*mission.mutable_changes(), {}, &pb::Change::at_s);
  for (Fault& fault : draw_faults(scenario)) *mission.add_faults() = std::move(fault);
}

}  // namespace flotilla
