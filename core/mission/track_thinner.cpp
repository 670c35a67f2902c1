#include "core/mission/track_thinner.hpp"

#include <algorithm>
#include <numbers>

namespace flotilla {
namespace {

constexpr double kLeastStepS = 1e-4;
/// So that a boat which is lost has been seen lately.
constexpr double kLongestGapS = 120;

}  // namespace

void TrackThinner::observe(TrackFix fix, std::vector<TrackFix>& kept) {
  if (!anchor_) return keep(fix, kept);
  // Nothing moves ashore, so only a launch, a landing or a recharge is news.
  const bool is_event =
      fix.ashore != latest_.ashore || (fix.ashore && fix.range_left_m > latest_.range_left_m);
  if (!is_event && (fix.ashore || fix.time_s <= latest_.time_s)) return;
  fix.time_s = std::max(fix.time_s, latest_.time_s + kLeastStepS);
  const bool is_overdue = fix.time_s - anchor_->time_s > kLongestGapS &&
                          distance_m(latest_.position, anchor_->position) > tolerance_m_;
  if (latest_.time_s > anchor_->time_s && (is_overdue || !passes_door(fix))) keep(latest_, kept);
  if (is_event) return keep(fix, kept);

  const double per_s = 1 / (fix.time_s - anchor_->time_s);
  const Point velocity = (fix.position - anchor_->position) * per_s;
  const double slack = tolerance_m_ / std::numbers::sqrt2 * per_s;
  door_.low = {std::max(door_.low.x, velocity.x - slack),
               std::max(door_.low.y, velocity.y - slack)};
  door_.high = {std::min(door_.high.x, velocity.x + slack),
                std::min(door_.high.y, velocity.y + slack)};
  latest_ = fix;
}

void TrackThinner::close(std::vector<TrackFix>& kept) {
  if (anchor_ && latest_.position != anchor_->position) keep(latest_, kept);
}

bool TrackThinner::passes_door(const TrackFix& fix) const {
  const Point velocity = (fix.position - anchor_->position) * (1 / (fix.time_s - anchor_->time_s));
  return door_.low.x <= velocity.x && velocity.x <= door_.high.x && door_.low.y <= velocity.y &&
         velocity.y <= door_.high.y;
}

void TrackThinner::keep(const TrackFix& fix, std::vector<TrackFix>& kept) {
  kept.push_back(fix);
  anchor_ = latest_ = fix;
  door_ = {};
}

}  // namespace flotilla
