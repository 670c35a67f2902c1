#include "drivers/table/track.hpp"

#include <algorithm>

#include "core/quantile.hpp"

namespace flotilla::table {
namespace {

class Track {
 public:
  Track(std::span<const double> times_s, std::span<const Point> points, double offset_s) {
    for (std::size_t row = 0; row < points.size(); ++row) {
      if (std::isfinite(times_s[row] + points[row].x))
        fixes_.push_back({times_s[row] + offset_s, points[row]});
    }
    std::ranges::stable_sort(fixes_, {}, &Fix::time_s);
    std::vector<double> periods_s;
    for (std::size_t i = 1; i < fixes_.size(); ++i)
      periods_s.push_back(fixes_[i].time_s - fixes_[i - 1].time_s);
    longest_gap_s_ = std::max(longest_gap_s_, 3 * median(std::move(periods_s)));
  }

  /// Nothing outside the track, or in a gap over which the boat may have turned.
  [[nodiscard]] std::optional<Point> at(double time_s) const {
    const auto after = std::ranges::lower_bound(fixes_, time_s, {}, &Fix::time_s);
    if (std::isnan(time_s) || after == fixes_.end()) return std::nullopt;
    if (after->time_s == time_s) return after->position;
    if (after == fixes_.begin()) return std::nullopt;
    const Fix& before = after[-1];
    const double gap_s = after->time_s - before.time_s;
    if (gap_s > longest_gap_s_) return std::nullopt;
    return between(before.position, after->position, (time_s - before.time_s) / gap_s);
  }

 private:
  struct Fix {
    double time_s;
    Point position;
  };
  std::vector<Fix> fixes_;
  double longest_gap_s_ = 10;
};

std::string period_text(std::vector<double> times_s) {
  std::erase_if(times_s, [](double time_s) { return std::isnan(time_s); });
  if (times_s.empty()) return "no readable time";
  const auto [first, last] = std::ranges::minmax(times_s);
  return fmt::format("{} to {}", time_text(first), time_text(last));
}

Positions placed(const Timeline& log, const Track& track) {
  Positions result;
  for (const double time_s : log.times_s) {
    const std::optional<Point> position = track.at(time_s);
    result.points.push_back(position.value_or(Point{NAN, NAN}));
    result.faults.emplace_back(position             ? ""
                               : std::isnan(time_s) ? "its time cannot be read"
                                                    : "the track has no fix at its time");
  }
  return result;
}

/// Names the time zone that would join over twice as many rows as `matched`, if one would.
std::string zone_advice(std::span<const Timeline> log, std::span<const Timeline> track,
                        std::span<const Point> fixes, std::ptrdiff_t matched) {
  constexpr int kHalfHourS = 1800;
  constexpr int kWidestZoneS = 28 * kHalfHourS;
  std::ptrdiff_t most = 2 * matched;
  std::string advice;
  if (most >= std::ssize(log[0].times_s)) return advice;
  const Track unshifted(track[0].times_s, fixes, 0);
  // Whole hours come first, so that they win a tie.
  for (const int first_s : {-kWidestZoneS, kHalfHourS - kWidestZoneS}) {
    for (int zone_s = first_s; zone_s <= kWidestZoneS; zone_s += 2 * kHalfHourS) {
      const std::ptrdiff_t count = std::ranges::count_if(
          log[0].times_s, [&](double time_s) { return unshifted.at(time_s - zone_s).has_value(); });
      if (count <= most) continue;
      most = count;
      advice = fmt::format("; --track-offset-s {} would join {} rows", zone_s, count);
    }
  }
  return advice;
}

}  // namespace

Result<Positions> join_by_time(std::span<const Timeline> log, std::span<const Timeline> track,
                               std::span<const Point> fixes, double offset_s) {
  Positions best;
  std::ptrdiff_t most = 0;
  for (const Timeline& track_times : track) {
    const Track candidate(track_times.times_s, fixes, offset_s);
    for (const Timeline& log_times : log) {
      const std::ptrdiff_t matched = std::ranges::count_if(
          log_times.times_s, [&](double time_s) { return candidate.at(time_s).has_value(); });
      if (matched <= most) continue;
      most = matched;
      best = placed(log_times, candidate);
      best.note = "joined to the track by time";
      if (!log_times.assumption.empty()) best.note += "; in the log, " + log_times.assumption;
      if (!track_times.assumption.empty()) best.note += "; in the track, " + track_times.assumption;
    }
  }
  const std::string advice = zone_advice(log, track, fixes, most);
  if (!advice.empty())
    best.warning = fmt::format("check the time zones: only {} rows join{}", most, advice);
  if (most > 0) return best;
  return invalid(
      "the log ({}) and the track ({}) share no time; if their clocks or time zones "
      "differ, give the seconds to add to the track's as --track-offset-s{}",
      period_text(log[0].times_s), period_text(track[0].times_s), advice);
}

}  // namespace flotilla::table
