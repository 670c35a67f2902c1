#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "drivers/outside_planner/turns.hpp"
#include "messages/convert/planner.hpp"

namespace flotilla {

/// Flotilla's end of messages/planner.proto for one planner in one mission, whatever carries the
/// bytes.
class Dialogue {
 public:
  /// A FileDescriptorSet.
  static std::string schema();

  /// The ToPlanner that opens a request, which must last until the planner has given its plan.
  std::string open(const PlanRequest& request, std::uint64_t seed);
  /// Takes a FromPlanner. Gives the ToPlanner that answers a query, or else the plan.
  Result<std::variant<std::string, Plan>> handle(const std::string& bytes);

 private:
  Result<pb::PlannerAnswer> take_turn(const pb::PlannerQuery::Turn& query);

  RequestWriter writer_;
  const PlanRequest* request_ = nullptr;
  std::optional<PolicyView> view_;
  std::optional<Turns> turns_;
};

/// The settings must have passed `validate`.
PolicyView::Settings view_settings(const pb::PlannerQuery::Turn& turn);

}  // namespace flotilla
