#pragma once

#include <cstdint>
#include <optional>

#include "sim/chaos/checker.hpp"

namespace flotilla {

struct Trial {
  std::optional<Violation> violation;  ///< The first, if any.
  pb::Record record;
  std::uint64_t faults_felt = 0;  ///< Bit k: a fault of kind k had its effect.
};

/// Holds a mission that broke no guarantee to a standard of its own.
using Judge = std::function<std::optional<Violation>(const Scenario&, const pb::Record&)>;

/// Runs the scenario, with the faults that it schedules, under every checker.
/// A test plants its doubles through `planted`.
Trial run_trial(const Scenario& scenario, const VirtualMission::Options& planted = {});

/// The same scenario, less every fault and change that is not needed for a violation like that one.
Scenario shrink(Scenario scenario, const Violation& violation,
                const VirtualMission::Options& planted = {}, const Judge& judge = {});

}  // namespace flotilla
