#include "messages/stations.hpp"

#include <algorithm>
#include <cmath>

#include "core/rng.hpp"
#include "core/water/land/land.hpp"
#include "messages/convert.hpp"
#include "messages/faults.hpp"
#include "messages/samples.hpp"

namespace flotilla {

bool is_station(const pb::BoatSettings& boat) {
  return boat.kind() == pb::BoatSettings::FIXED || boat.kind() == pb::BoatSettings::CALIBRATION;
}

bool is_station(const pb::Mission& mission, const std::string& name) {
  return std::ranges::any_of(mission.boats(), [&](const pb::BoatSettings& boat) {
    return is_station(boat) && boat.name() == name;
  });
}

bool is_stop(const pb::StoredEntry& stored, const pb::Mission& mission) {
  return stored.entry().has_sample() && !stored.entry().sample().under_way() &&
         stored.journal() != kEarlierJournal && !is_station(mission, stored.boat());
}

std::string earlier_source(const std::string& table, bool calibration) {
  return (calibration ? "calibration/" : "earlier/") + table;  // No boat's name has a '/'.
}

bool is_calibration_source(const pb::Mission& mission, const std::string& source) {
  return source.starts_with(earlier_source("", true)) ||
         boat_settings(mission, source).kind() == pb::BoatSettings::CALIBRATION;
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

SiteRoles site_roles(const Scenario& scenario) {
  SiteRoles roles;
  if (!scenario.site.land) return roles;
  Path& left = roles.candidates = scenario.site.land->spec().sites;
  if (scenario.mission.fleet().boats() == 0) return roles;
  Rng rng = Rng(scenario.mission.seed()).fork("sites");
  const auto draw = [&, total = static_cast<double>(left.size())](double share) {
    Path drawn;
    while (std::ssize(drawn) < std::lround(share * total) && left.size() > 1) {
      std::swap(left[rng.below(left.size())], left.back());
      drawn.push_back(left.back());
      left.pop_back();
    }
    return drawn;
  };
  const pb::SiteSettings& settings = scenario.mission.sites();
  roles.held_out = draw(settings.held_out_share());
  roles.calibration = draw(settings.calibration_share());
  roles.fixed = draw(settings.fixed_share());
  return roles;
}

}  // namespace flotilla
