#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "messages/record.pb.h"
#include "messages/scenario.hpp"

namespace flotilla {

/// The address of whatever launches simulated boats beside the coordinator.
inline constexpr const char* kBoatLauncher = "coordinator/launcher";

struct FaultKind {
  pb::Fault::Kind kind;
  bool lasts;  ///< It has a duration, as opposed to happening at one moment.
  bool suits_coordinator;
  double default_size = 0;  ///< Zero if it has no size.
  double min_size = 0;
  double max_size = 0;
  const char* size_meaning = "";
};

std::span<const FaultKind> fault_kinds();
const FaultKind& fault_kind(pb::Fault::Kind kind);
std::string fault_name(pb::Fault::Kind kind);

double size_of(const pb::Fault& fault);
/// Infinity for a fault that never heals.
double end_of(const pb::Fault& fault);
bool aims_at(const pb::Fault& fault, const std::string& target);

Result<> check_fault(const pb::Fault& fault, const WaterMap& water);
std::string describe(const pb::Fault& fault);

pb::Event start_event(const pb::Fault& fault);
pb::Event end_event(const pb::Fault& fault);
/// The starts and ends of the mission's own faults in the span (after_s, until_s].
std::vector<pb::Event> scheduled_fault_events(const pb::Mission& mission, double after_s,
                                              double until_s);

/// What the mission says of that boat, if anything.
pb::BoatSettings boat_settings(const pb::Mission& mission, const std::string& name);

/// The simulated boats that start beside the coordinator: the named ones, then `boat-N` up to
/// the fleet's size, then those that are scheduled to join.
std::vector<pb::BoatSettings> hosted_boats(const pb::Mission& mission);

/// The mission time by which every scheduled join, restart and repair has happened.
double last_arrival_s(const pb::Mission& mission);

}  // namespace flotilla
