#include "app/compare/trials/fault_axes.hpp"

#include "core/rng.hpp"
#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "sim/chaos/fault_draw.hpp"

namespace flotilla::compare {
namespace {

/// Loses `share` of the boats on average, within the time that a battery lasts.
void lose_boats(double share, bool replace_them, pb::Mission& mission) {
  Rng rng = Rng(mission.seed()).fork("churn");
  const double span_s = mission.fleet().range_m() / mission.fleet().speed_mps();
  const auto add = [&](pb::Fault::Kind kind, const std::string& target) {
    pb::Fault& fault = *mission.add_faults();
    fault.set_kind(kind);
    fault.set_target(target);
    fault.set_at_s(rng.uniform(0, span_s));
  };
  std::vector<pb::BoatSettings> boats = hosted_boats(mission);
  boats.resize(mission.fleet().boats());
  const auto losses = static_cast<int>(share * mission.fleet().boats() + rng.uniform());
  for (int loss = 1; loss <= losses; ++loss) {
    const auto lost = boats.begin() + rng.below(boats.size());
    add(pb::Fault::CRASH, lost->name());
    if (replace_them) add(pb::Fault::JOIN, fmt::format("relief-{}", loss));
    boats.erase(lost);
  }
}

}  // namespace

Result<> apply_fault_setting(const Setting& setting, Scenario& scenario) {
  const auto& [key, value] = setting;
  if (key == kChurnKey || key == kLoseKey) {
    const Result<double> share = parse_bounded({.min = 0, .max = 1}, value);
    lose_boats(FLOTILLA_TRY(in_context("--" + key, share)), key == kChurnKey, scenario.mission);
  } else if (key == kFaultsKey) {
    FLOTILLA_TRY(
        in_context("--faults", check_value({.choices = {"none", "mission", "random"}}, value)));
    if (value == "none") scenario.mission.clear_faults();
    if (value == "random") {
      for (const pb::Fault& fault : draw_faults(scenario)) *scenario.mission.add_faults() = fault;
    }
    if (value == "mission" && scenario.mission.faults().empty()) {
      return invalid("--faults mission: the mission has no [[faults]]");
    }
  }
  return {};
}

}  // namespace flotilla::compare
