#include "messages/samples.hpp"

#include <cmath>

#include "messages/convert.hpp"
#include "messages/stations.hpp"

namespace flotilla {

std::string_view implausibility(const pb::Entry& entry, int parameter, const Scenario& scenario) {
  const auto& values = entry.sample().values();
  if (parameter >= values.size() || std::isnan(values[parameter])) return {};

  // Outlines are coarse and levels change, so a fix may lie a little way up the bank.
  const WaterMap& water = scenario.water();
  const Point position = from_message(entry.position());
  const double slack_m = 50 + 2 * water.spec().shore_margin_m;
  if (!water.is_water(position) && water.clearance_m(position) < -slack_m) return "off-water";

  constexpr double kAbsurd = 1e15;
  const pb::Parameter& bounds = scenario.mission.parameters(parameter);
  const bool in_range = values[parameter] >= (bounds.has_lowest() ? bounds.lowest() : -kAbsurd) &&
                        values[parameter] <= (bounds.has_highest() ? bounds.highest() : kAbsurd);
  return in_range ? "" : "out-of-range";
}

Sample to_sample(const pb::StoredEntry& stored, const Scenario& scenario) {
  const pb::Entry& entry = stored.entry();
  Sample sample{from_message(entry.position()),
                entry.time_s(),
                {},
                stored.boat(),
                is_calibration_source(scenario.mission, stored.boat())};
  for (int i = 0; i < scenario.mission.parameters_size(); ++i) {
    const bool usable =
        i < entry.sample().values_size() && implausibility(entry, i, scenario).empty();
    sample.values.push_back(usable ? entry.sample().values(i) : NAN);
  }
  return sample;
}

}  // namespace flotilla
