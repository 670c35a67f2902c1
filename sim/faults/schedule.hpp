#pragma once

// Which faults strike whom and when, and the events that record them.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "messages/mission/faults.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// The address of whatever launches simulated boats beside the coordinator.
inline constexpr const char* kBoatLauncher = "coordinator/launcher";

/// The fault for each of the seeded share of `names` that it aims at; at least one, unless the
/// share is 0.
std::vector<pb::Fault> fault_for_each(const pb::Fault& fault, const std::vector<std::string>& names,
                                      std::uint64_t seed);
/// The mission's faults, with each share drawn. Every process draws alike.
std::vector<pb::Fault> scheduled_faults(const pb::Mission& mission);

enum class FaultOrigin { kSchedule, kOperator };

pb::Event start_event(const pb::Fault& fault, FaultOrigin origin);
pb::Event end_event(const pb::Fault& fault);
/// Whether `advance_faults` would do anything.
bool has_fault_news(std::span<const pb::Fault> scheduled, double time_s,
                    const pb::MissionState& state);
/// Logs the starts of `scheduled` faults up to `time_s`, and the ends of those that have begun.
/// It returns the events, and adds the faults that began to the state.
std::vector<pb::Event> advance_faults(std::span<const pb::Fault> scheduled, double time_s,
                                      pb::MissionState& state);
/// Does so up to the record's own time. Format 1 logged no scheduled faults.
void log_missing_faults(const pb::Mission& mission, pb::Record& record);

/// The mission time by which every scheduled join, restart and repair has happened.
double last_arrival_s(const pb::Mission& mission);

}  // namespace flotilla
