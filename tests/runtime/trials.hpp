#pragma once

#include <algorithm>

#include "sim/chaos/trial.hpp"
#include "tests/runtime/scenarios.hpp"

namespace flotilla::test {

inline constexpr const char* kDock = "fleet.launch=[-87.5077, 47.6077]";

/// Of a mission that broke no guarantee.
inline pb::Record sound_record(const Scenario& scenario) {
  Trial trial = run_trial(scenario);
  EXPECT_FALSE(trial.violation) << trial.violation->what;
  return std::move(trial.record);
}

inline int count_events(const pb::Record& record, pb::Event::Kind kind) {
  return static_cast<int>(std::ranges::count(record.events(), kind, &pb::Event::kind));
}

inline Point position_at(const std::vector<TrackFix>& track, double time_s) {
  const auto next = std::ranges::lower_bound(track, time_s, {}, &TrackFix::time_s);
  if (next == track.begin() || next == track.end())
    return (next == track.end() ? track.back() : *next).position;
  const TrackFix& last = *(next - 1);
  return between(last.position, next->position,
                 (time_s - last.time_s) / (next->time_s - last.time_s));
}

}  // namespace flotilla::test
