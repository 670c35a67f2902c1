#pragma once

#include "app/chaos/chaos.hpp"

namespace flotilla::chaos {

struct SeedOutcome {
  std::vector<pb::Fault::Kind> injected = {};
  std::uint64_t fired = 0;  ///< Bit k: a fault of kind k had its effect.
  std::optional<Violation> violation = {};
  std::optional<MapQuality> map_quality = {};
  Verdict expectations = {};
};

/// The report of that seed alone, with nothing shrunk.
Report report_of(std::uint64_t seed, const SeedOutcome& outcome, const std::string& replay_command);
/// Adds the seeds of `part`.
void add_to(Report& whole, const Report& part);

/// The first of them that was missed.
std::optional<Violation> first_miss(const Verdict& expectations, double time_s);

}  // namespace flotilla::chaos
