#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/sample.hpp"

namespace flotilla {

/// Why a reading is kept out of the model. It always stays in the record.
enum class ReadingFlag : std::uint8_t { kGood, kStuck, kSpike, kDrift };

/// Judges one parameter's readings against each other: one flag a sample, good where it is NaN.
/// A hot spot that nearby readings bear out is good. A later sample may change an earlier flag.
/// Each source's samples must be in order of time. The cost grows about as their number.
std::vector<ReadingFlag> screen_readings(std::span<const Sample> samples, std::size_t parameter);

}  // namespace flotilla
