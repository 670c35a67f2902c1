#pragma once

#include "core/options.hpp"
#include "core/point.hpp"
#include "core/task.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

pb::Point to_message(Point point);
Point from_message(const pb::Point& point);

pb::Task to_message(const Task& task);
/// A message with no task is an open-ended hold.
Task from_message(const pb::Task& task);

Choice from_message(const pb::Choice& choice);

/// The boats that share a task, in which each relies on the others' readings.
struct Team {
  std::uint64_t id = 0;
  std::vector<std::string> boats;  ///< Empty for a task that a boat does alone.

  bool operator==(const Team&) const = default;
};

Team team_of(const pb::Task& task);

}  // namespace flotilla
