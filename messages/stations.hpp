#pragma once

#include <string>
#include <vector>

#include "messages/record.pb.h"
#include "messages/scenario.hpp"

namespace flotilla {

/// Whether it stays at its launch and reads every so often.
bool is_station(const pb::BoatSettings& boat);
bool is_station(const pb::Mission& mission, const std::string& name);

/// Whether a vehicle stopped for this entry, which is what `max_samples` counts.
bool is_stop(const pb::StoredEntry& stored, const pb::Mission& mission);

/// The name under which a table's readings are stored. No boat has it.
std::string earlier_source(const std::string& table, bool calibration);
bool is_calibration_source(const pb::Mission& mission, const std::string& source);

/// Adds a reading from before the mission. Those of one source must come together.
void add_earlier_sample(const std::string& source, Point position, double time_s,
                        const std::vector<double>& values, pb::Record& record);

/// The sites, as the seed shares them out. With no simulated fleet, all are candidates.
struct SiteRoles {
  Path fixed;
  Path calibration;
  Path held_out;
  Path candidates;
};
SiteRoles site_roles(const Scenario& scenario);

}  // namespace flotilla
