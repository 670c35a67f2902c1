#include "planners/horizon/survey/readings.hpp"

#include <algorithm>
#include <cmath>

namespace flotilla::horizon {

std::uint64_t grid_square(Point place, double side_m) {
  const auto line = [&](double at_m) {
    return static_cast<std::uint32_t>(std::llrint(at_m / side_m));
  };
  return std::uint64_t{line(place.x)} << 32U | line(place.y);
}

void ReadingsByCell::update(const PlanRequest& request) {
  const std::span<const Sample> samples = request.samples;
  for (; seen_ < samples.size(); ++seen_) {
    const Point place = samples[seen_].position;
    if (!std::isfinite(samples[seen_].values[parameter_] + place.x + place.y)) continue;
    if (request.water.part_of(place) != cells_->part()) continue;
    const auto [entry, is_first] = latest_.try_emplace(grid_square(place, square_m_));
    if (!is_first) std::erase(by_cell_[entry->second.cell], entry->second.sample);
    entry->second = {cells_->at(place), seen_};
    by_cell_[entry->second.cell].push_back(seen_);
  }
}

}  // namespace flotilla::horizon
