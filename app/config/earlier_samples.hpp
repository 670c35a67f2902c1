#pragma once

#include "messages/record.pb.h"
#include "messages/scenario.hpp"

namespace flotilla {

/// The mission's `earlier` files as the first entries of its record. Prints what was used of each.
/// A column is a parameter's if it has that name.
Result<pb::Record> read_earlier_samples(const Scenario& scenario);

}  // namespace flotilla
