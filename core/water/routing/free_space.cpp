#include "core/water/routing/free_space.hpp"

#include <utility>

namespace flotilla::water {

/// A place further than this from navigable water, up a creek, has no entry.
constexpr double kLongestWayOutInMargins = 50;

FreeSpace::FreeSpace(std::span<const Polygon> outline, std::span<const Polygon> obstacles,
                     double margin_m, std::vector<Polygon> parts)
    : outline_(outline),
      obstacles_(obstacles),
      margin_m_(margin_m),
      parts_(std::move(parts)),
      inner_(parts_) {}

double FreeSpace::clearance_m(Point position) const {
  return std::min(outline_.depth_m(position), -obstacles_.depth_m(position));
}

bool FreeSpace::is_clear(Point from, Point to) const {
  return std::isfinite(to.x + to.y) && outline_.contains(from) && !is_kept_out(from) &&
         keeps_margin(from, to);
}

bool FreeSpace::keeps_margin(Point from, Point to) const {
  return !outline_.comes_within(from, to, margin_m_) &&
         !obstacles_.comes_within(from, to, margin_m_);
}

bool FreeSpace::keeps_off_land(Point from, Point to) const {
  const double gap_m = std::min(std::abs(clearance_m(from)), std::abs(clearance_m(to))) / 2;
  return !outline_.comes_within(from, to, gap_m) && !obstacles_.comes_within(from, to, gap_m);
}

std::optional<Foot> FreeSpace::entry(Point position) const {
  const SegmentTree& rim = inner_.edges();
  if (inner_.contains(position)) {
    return Foot{position, 0, parts_.size() == 1 ? 0 : rim.nearest(position)->id};
  }
  if (!outline_.contains(position)) return std::nullopt;
  const bool kept_out = is_kept_out(position);
  const double reach_m = kept_out ? kInfinity : kLongestWayOutInMargins * margin_m_;
  // The way out should bring the boat no nearer to land than it is; a creek may force it to.
  const double room_m = kept_out ? outline_.depth_m(position) : clearance_m(position);
  constexpr double kRoundingShare = 0.999;
  constexpr double kLeastGapM = 0.01;
  for (const double gap_m :
       {std::min(margin_m_, room_m * kRoundingShare), std::min(room_m / 2, kLeastGapM)}) {
    const auto foot = rim.nearest_if(position, reach_m, [&](const Foot& candidate) {
      return !outline_.comes_within(position, candidate.position, gap_m) &&
             (kept_out || !obstacles_.comes_within(position, candidate.position, gap_m));
    });
    if (foot) return foot;
  }
  return std::nullopt;
}

Foot FreeSpace::entry_or_nearest(Point position) const {
  if (const auto foot = entry(position)) return *foot;
  return inner_.edges().nearest(position).value_or(Foot{parts_[0].outer[0], kInfinity, 0});
}

}  // namespace flotilla::water
