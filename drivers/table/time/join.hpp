#pragma once

#include <span>

#include "drivers/table/positions.hpp"
#include "drivers/table/time/times.hpp"

namespace flotilla::table {

/// Gives each row of a log the position that a GPS track had at its time, by interpolation. Where
/// either clock can be read in several ways, the pair that matches most rows is taken and noted.
/// `offset_s` is added to the track's times.
Result<Positions> join_by_time(std::vector<Timeline> log, std::vector<Timeline> track,
                               const Positions& fixes, double offset_s);

/// Gives the rows that have no fix of their own the position between the fixes before and after.
void place_between_fixes(std::span<const double> times_s, Positions& positions);

}  // namespace flotilla::table
