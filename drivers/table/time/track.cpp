#include "drivers/table/time/track.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "core/quantile.hpp"

namespace flotilla::table {
namespace {

constexpr double kAlwaysBridgedS = 10;
constexpr double kMaxGapPeriods = 3;
/// A phone gives a new fix only once it has moved some way, so a slow boat has long gaps.
constexpr double kMaxSlowGapS = 300;
constexpr double kMaxSlowGapM = 25;

}  // namespace

Track::Track(std::vector<Fix> fixes, bool is_local, double max_gap_s)
    : fixes_(std::move(fixes)), is_local_(is_local) {
  std::erase_if(fixes_, [](const Fix& fix) { return !std::isfinite(fix.time_s + fix.position.x); });
  std::ranges::stable_sort(fixes_, {}, &Fix::time_s);
  std::vector<double> periods_s;
  for (std::size_t i = 1; i < fixes_.size(); ++i)
    periods_s.push_back(fixes_[i].time_s - fixes_[i - 1].time_s);
  max_gap_s_ =
      std::max(kAlwaysBridgedS, std::min(max_gap_s, kMaxGapPeriods * median(std::move(periods_s))));
}

std::optional<Point> Track::at(double time_s) const {
  const auto after = std::ranges::lower_bound(fixes_, time_s, {}, &Fix::time_s);
  if (std::isnan(time_s) || after == fixes_.end()) return std::nullopt;
  if (after->time_s == time_s) return after->position;
  if (after == fixes_.begin()) return std::nullopt;
  const Fix& before = after[-1];
  const double gap_s = after->time_s - before.time_s;
  if (gap_s > max_gap_s_ && (gap_s > kMaxSlowGapS || separation_m(before.position, after->position,
                                                                  is_local_) > kMaxSlowGapM)) {
    return std::nullopt;
  }
  Point step = after->position - before.position;
  if (!is_local_) step.x = std::remainder(step.x, 360);
  return before.position + step * ((time_s - before.time_s) / gap_s);
}

double separation_m(Point a, Point b, bool is_local) {
  if (is_local) return distance_m(a, b);
  constexpr double kMetresPerDegree = 111'200;
  const double east_deg = std::remainder(a.x - b.x, 360) * std::cos(a.y * std::numbers::pi / 180);
  return kMetresPerDegree * std::hypot(east_deg, a.y - b.y);
}

}  // namespace flotilla::table
