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

/// Runs the scenario, with the faults that it schedules, under every checker.
/// A test plants its doubles through `planted`.
Trial run_trial(const Scenario& scenario, const VirtualMission::Options& planted = {});

/// The same scenario, less every fault that is not needed to break that guarantee.
Scenario shrink(Scenario scenario, int guarantee, const VirtualMission::Options& planted = {});

}  // namespace flotilla
