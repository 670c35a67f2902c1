#include "messages/record/samples.hpp"

#include <cmath>

#include "messages/convert/convert.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/mission/mission_settings.hpp"

namespace flotilla {

SampleOrigin origin_of(const pb::StoredEntry& stored, const pb::Mission& mission) {
  if (stored.journal() == kEarlierJournal) return SampleOrigin::kEarlier;
  if (is_station(mission, stored.boat())) return SampleOrigin::kStation;
  return stored.entry().sample().under_way() ? SampleOrigin::kUnderWay : SampleOrigin::kStop;
}

bool is_stop(const pb::StoredEntry& stored, const pb::Mission& mission) {
  return stored.entry().has_sample() && origin_of(stored, mission) == SampleOrigin::kStop;
}

std::string_view implausibility(const pb::Entry& entry, int parameter, const Scenario& scenario) {
  const auto& values = entry.sample().values();
  return implausibility(parameter < values.size() ? values[parameter] : NAN,
                        plausible_range(scenario.mission.parameters(parameter)),
                        from_message(entry.position()), scenario.water());
}

Sample to_sample(const pb::StoredEntry& stored, const Scenario& scenario) {
  const pb::Entry& entry = stored.entry();
  const bool calibration =
      is_calibration_table(stored.boat()) ||
      boat_settings(scenario.mission, stored.boat()).kind() == pb::BoatSettings::CALIBRATION;
  Sample sample{from_message(entry.position()), entry.time_s(), {}, stored.boat(), calibration};
  for (int i = 0; i < scenario.mission.parameters_size(); ++i) {
    const bool usable =
        i < entry.sample().values_size() && implausibility(entry, i, scenario).empty();
    sample.values.push_back(usable ? entry.sample().values(i) : NAN);
  }
  return sample;
}

void add_earlier_sample(const std::string& source, Point position, double time_s,
                        const std::vector<double>& values, pb::Record& record) {
  const bool follows = !record.entries().empty() && record.entries().rbegin()->boat() == source;
  const std::uint64_t seq = follows ? record.entries().rbegin()->entry().index() + 1 : 1;
  pb::StoredEntry& stored = *record.add_entries();
  stored.set_boat(source);
  stored.set_journal(kEarlierJournal);
  pb::Entry& entry = *stored.mutable_entry();
  entry.set_index(seq);
  entry.set_time_s(time_s);
  *entry.mutable_position() = to_message(position);
  entry.mutable_sample()->set_seq(seq);
  entry.mutable_sample()->mutable_values()->Add(values.begin(), values.end());
}

}  // namespace flotilla
