#pragma once

#include <memory>
#include <string>

#include "core/planner.hpp"

namespace flotilla {

struct OutsidePlannerOptions {
  std::string command;   ///< For /bin/sh.
  double timeout_s = 0;  ///< On the wall clock, for each decision.
};

/// A planner that lives in another process and speaks messages/planner.proto over loopback.
/// The process starts at the first request, and afresh after any failure. One thread at a time.
std::unique_ptr<Planner> make_outside_planner(OutsidePlannerOptions options);

}  // namespace flotilla
