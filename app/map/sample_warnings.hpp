#pragma once

#include <string>
#include <vector>

#include "drivers/table/read_samples.hpp"

namespace flotilla::mapping {

/// Warnings about rows that are used, but look like a mistake that would spoil the map.
std::vector<std::string> sample_warnings(const SampleRows& samples, const SampleFile& file);

}  // namespace flotilla::mapping
