#pragma once

#include <cstdint>
#include <vector>

#include "core/planner.hpp"
#include "messages/planner.pb.h"

namespace flotilla {

/// Writes the requests for one outside process, leaving out what it has been told already.
class RequestWriter {
 public:
  pb::PlannerRequest write(const PlanRequest& request, std::uint64_t seed);

 private:
  bool setup_sent_ = false;
  std::vector<std::uint64_t> gaps_sent_;  ///< For each sample, bit i is set if value i was NaN.
};

/// The query must have passed `validate`.
Result<pb::PlannerAnswer> answer_query(const pb::PlannerQuery& query, const PlanRequest& request);

Plan from_message(const pb::PlannerPlan& plan);

}  // namespace flotilla
