#pragma once

#include <span>

#include "drivers/table/positions.hpp"
#include "drivers/table/times.hpp"

namespace flotilla::table {

/// Gives each row of a log the position that a GPS track had at its time, by interpolation. Where
/// either clock can be read in several ways, the pair that matches most rows is taken and noted.
/// `offset_s` is added to the track's times.
Result<Positions> join_by_time(std::span<const Timeline> log, std::span<const Timeline> track,
                               std::span<const Point> fixes, double offset_s);

}  // namespace flotilla::table
