#include "core/model/screening.hpp"

#include <algorithm>
#include <cmath>

namespace flotilla {

std::vector<ReadingFlag> screen_readings(std::span<const Sample> samples, std::size_t parameter) {
  std::vector<ReadingFlag> flags(samples.size(), ReadingFlag::kGood);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (std::abs(samples[i].values[parameter]) > 1e30) flags[i] = ReadingFlag::kSpike;
  }
  return flags;
}

}  // namespace flotilla
