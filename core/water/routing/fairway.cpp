#include "core/water/routing/fairway.hpp"

#include <utility>

namespace flotilla::water {

constexpr double kLongestWayOutInMargins = 50;

Fairway::Fairway(std::span<const Polygon> water, std::span<const Polygon> keep_out, double margin_m,
                 std::vector<Polygon> parts)
    : water_(water),
      keep_out_(keep_out),
      margin_m_(margin_m),
      parts_(std::move(parts)),
      inner_(parts_) {}

double Fairway::clearance_m(Point position) const {
  return std::min(water_.depth_m(position), -keep_out_.depth_m(position));
}

bool Fairway::is_clear(Point from, Point to) const {
  return std::isfinite(to.x + to.y) && water_.contains(from) && !is_kept_out(from) &&
         keeps_margin(from, to);
}

bool Fairway::keeps_margin(Point from, Point to) const {
  return !water_.comes_within(from, to, margin_m_) && !keep_out_.comes_within(from, to, margin_m_);
}

bool Fairway::keeps_off_land(Point from, Point to) const {
  const double gap_m = std::min(std::abs(clearance_m(from)), std::abs(clearance_m(to))) / 2;
  return !water_.comes_within(from, to, gap_m) && !keep_out_.comes_within(from, to, gap_m);
}

std::optional<Foot> Fairway::entry(Point position) const {
  const SegmentTree& rim = inner_.edges();
  if (inner_.contains(position)) {
    return Foot{position, 0, parts_.size() == 1 ? 0 : rim.nearest(position)->id};
  }
  if (!water_.contains(position)) return std::nullopt;
  const bool kept_out = is_kept_out(position);
  const double reach_m = kept_out ? kInfinity : kLongestWayOutInMargins * margin_m_;
  // The way out should bring the boat no nearer to land than it is; a creek may force it to.
  const double room_m = kept_out ? water_.depth_m(position) : clearance_m(position);
  for (const double gap_m : {std::min(margin_m_, room_m * 0.999), std::min(room_m / 2, 0.01)}) {
    const auto foot = rim.nearest_if(position, reach_m, [&](const Foot& candidate) {
      return !water_.comes_within(position, candidate.position, gap_m) &&
             (kept_out || !keep_out_.comes_within(position, candidate.position, gap_m));
    });
    if (foot) return foot;
  }
  return std::nullopt;
}

Foot Fairway::entry_or_nearest(Point position) const {
  if (const auto foot = entry(position)) return *foot;
  return inner_.edges().nearest(position).value_or(Foot{parts_[0].outer[0], kInfinity, 0});
}

}  // namespace flotilla::water
