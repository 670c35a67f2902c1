#pragma once

// A mission's settings for its fleet on the water, as the core types that apply them.

#include <cstddef>
#include <optional>

#include "core/mission/disc.hpp"
#include "core/mission/separation.hpp"
#include "core/mission/sorties.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

inline constexpr std::size_t kMaxBoats = 20'000;

SeparationRule separation_rule(const pb::Mission& mission);

/// Where the radio reaches, if not everywhere.
std::optional<Disc> radio_range(const Scenario& scenario);
/// Where it is trusted to.
std::optional<Disc> radio_reach(const Scenario& scenario);
/// The mission time between a boat's heartbeats at which that many share the radio; 0 if any will
/// do.
double radio_period_s(const pb::Mission& mission, std::size_t boats);

SortieSchedule sortie_schedule(const pb::Mission& mission);

/// Replaces each of `mission.boats` that has a `count` with its members.
Result<> expand_groups(pb::Mission& mission);

}  // namespace flotilla
