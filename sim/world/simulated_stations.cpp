#include "sim/world/simulated_stations.hpp"

#include <cmath>
#include <set>

#include "messages/convert/convert.hpp"
#include "messages/mission/mission_settings.hpp"
#include "messages/record/samples.hpp"
#include "sim/world/simulated_sensor.hpp"

namespace flotilla {

pb::Record starting_readings(const Scenario& scenario, const pb::Record& tables) {
  const pb::Mission& mission = scenario.mission;
  std::set<std::string> simulated;
  for (int i = 0; i < mission.earlier_size(); ++i) {
    if (mission.earlier(i).simulated())
      simulated.insert(earlier_source(std::to_string(i + 1), mission.earlier(i).calibration()));
  }
  const SiteRoles roles = site_roles(scenario);
  if (simulated.empty() && roles.fixed.empty() && roles.calibration.empty()) return tables;

  const Field field(scenario);
  Rng rng = Rng(mission.seed()).fork("stations");
  pb::Record record;
  // Only the values that are not NaN are read.
  const auto read = [&](const std::string& source, Point position, std::vector<double> values) {
    for (int i = 0; i < std::ssize(values); ++i) {
      if (!std::isnan(values[i])) values[i] = noisy_value(mission, field, i, {position, 0}, rng);
    }
    add_earlier_sample(source, position, 0, values, record);
  };
  for (const pb::StoredEntry& stored : tables.entries()) {
    const auto& values = stored.entry().sample().values();
    if (!simulated.contains(stored.boat())) {
      *record.add_entries() = stored;
    } else if (mission.fleet().boats() > 0) {
      read(stored.boat(), from_message(stored.entry().position()), {values.begin(), values.end()});
    }
  }
  const std::vector<double> all(mission.parameters_size());
  for (const Point site : roles.fixed) read(earlier_source("sites", false), site, all);
  for (const Point site : roles.calibration) read(earlier_source("sites", true), site, all);
  return record;
}

}  // namespace flotilla
