#pragma once

#include "app/reporter.hpp"
#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// The mission's `earlier` files, for `starting_readings`. Notes what was used of each.
/// A column is a parameter's if it has that name.
Result<pb::Record> read_earlier_tables(const Scenario& scenario, const NoteSink& note);

}  // namespace flotilla
