#pragma once

#include <span>
#include <stop_token>

#include "app/compare/trial.hpp"
#include "core/options.hpp"
#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"

namespace flotilla::compare {

/// Runs one mission in virtual time, and scores it at `places`. Any thread may call it.
Trial run_trial(const Scenario& scenario, const pb::Record& earlier, const Choice& shared_model,
                std::span<const Point> places, const std::stop_token& stop = {});

}  // namespace flotilla::compare
