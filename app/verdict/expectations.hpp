#pragma once

#include <span>

#include "app/verdict/verdict.hpp"
#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"
#include "sim/score.hpp"

namespace flotilla {

/// One check for each key of the mission's `[expect]`. `scores` are of its maps, one a parameter,
/// and are empty where there is no truth.
Verdict check_expectations(const Scenario& scenario, const pb::Record& record,
                           std::span<const Score> scores);

/// Whether more is better, for a key of `[expect]`.
bool is_floor_expectation(const std::string& key);

/// Whether `check_expectations` has any use for them.
bool expects_scores(const pb::Mission& mission);
/// For a simulated mission whose maps were not written: at those places, one a parameter.
Result<std::vector<Score>> scores_at(std::span<const Point> places, const Scenario& scenario,
                                     const pb::Record& record);

}  // namespace flotilla
