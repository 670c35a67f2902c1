#pragma once

// A mission's settings for its fleet on the water, as the core types that apply them.

#include <cstddef>
#include <optional>

#include "core/mission/disc.hpp"
#include "core/mission/separation.hpp"
#include "messages/scenario.hpp"

namespace flotilla {

inline constexpr std::size_t kMaxBoats = 20'000;

SeparationRule separation_rule(const pb::Mission& mission);

/// Where the radio reaches, if not everywhere.
std::optional<Disc> radio_range(const Scenario& scenario);
/// A little less, so that a boat which is told to be in contact surely is.
std::optional<Disc> radio_reach(const Scenario& scenario);
/// The mission time between a boat's heartbeats at which that many share the radio; 0 if any will
/// do.
double radio_period_s(const pb::Mission& mission, std::size_t boats);

/// The mission time at which a boat that landed at `landed_s` may set out on sortie `next`, counted
/// from 0. None if there is no such sortie.
std::optional<double> sortie_start_s(const pb::Mission& mission, unsigned next, double landed_s);

/// Replaces each of `mission.boats` that has a `count` with its members.
Result<> expand_groups(pb::Mission& mission);

}  // namespace flotilla
