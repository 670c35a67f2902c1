#include "app/chaos/seed_outcome.hpp"

#include <algorithm>

#include "app/verdict/expectations.hpp"
#include "messages/mission/faults.hpp"

namespace flotilla::chaos {
namespace {

bool is_worse(const Check& one, const Check& other) {
  if (one.passed != other.passed) return !one.passed;
  return is_floor_expectation(one.name) ? one.measured < other.measured
                                        : one.measured > other.measured;
}

}  // namespace

Report report_of(std::uint64_t seed, const SeedOutcome& outcome,
                 const std::string& replay_command) {
  Report report{.seeds = 1,
                .map_quality = outcome.map_quality,
                .seeds_run = {seed},
                .expectations = outcome.expectations};
  for (const FaultKind& kind : fault_kinds()) {
    report.faults.push_back(
        {kind.kind, static_cast<std::size_t>(std::ranges::count(outcome.injected, kind.kind)),
         outcome.fired >> kind.kind & 1});
  }
  if (outcome.violation)
    report.failures.push_back(
        {seed, *outcome.violation, fmt::format("{} --seeds {}", replay_command, seed)});
  return report;
}

void add_to(Report& whole, const Report& part) {
  whole.seeds += part.seeds;
  whole.faults.resize(std::max(whole.faults.size(), part.faults.size()));
  for (std::size_t i = 0; i < part.faults.size(); ++i) {
    whole.faults[i].kind = part.faults[i].kind;
    whole.faults[i].injected += part.faults[i].injected;
    whole.faults[i].seeds_where_it_fired += part.faults[i].seeds_where_it_fired;
  }
  if (const auto& added = part.map_quality) {
    MapQuality& mean = whole.map_quality ? *whole.map_quality : whole.map_quality.emplace();
    mean.seeds += added->seeds;
    const double share = static_cast<double>(added->seeds) / static_cast<double>(mean.seeds);
    mean.r2_without_faults = std::lerp(mean.r2_without_faults, added->r2_without_faults, share);
    mean.r2_with_faults = std::lerp(mean.r2_with_faults, added->r2_with_faults, share);
  }
  whole.failures.insert(whole.failures.end(), part.failures.begin(), part.failures.end());
  whole.seeds_run.insert(whole.seeds_run.end(), part.seeds_run.begin(), part.seeds_run.end());
  for (const Check& check : part.expectations) {
    const auto worst = std::ranges::find(whole.expectations, check.name, &Check::name);
    if (worst == whole.expectations.end()) {
      whole.expectations.push_back(check);
    } else if (is_worse(check, *worst)) {
      *worst = check;
    }
  }
}

std::optional<Violation> first_miss(const Verdict& expectations, double time_s) {
  const auto missed = std::ranges::find(expectations, false, &Check::passed);
  if (missed == expectations.end()) return {};
  return Violation{0, time_s, missed->finding, missed->name};
}

}  // namespace flotilla::chaos
