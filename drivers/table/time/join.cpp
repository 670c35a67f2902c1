#include "drivers/table/time/join.hpp"

#include <algorithm>
#include <cmath>

#include "drivers/table/cells.hpp"
#include "drivers/table/time/track.hpp"

namespace flotilla::table {
namespace {

/// Where most rows have a fix, one without is a lapse, and the boat may have gone anywhere in a
/// longer one.
constexpr double kMaxLapseS = 30;

std::vector<Fix> fixes_of(std::span<const double> times_s, const Positions& positions,
                          double offset_s = 0) {
  std::vector<Fix> fixes;
  for (std::size_t row = 0; row < times_s.size(); ++row) {
    if (std::isfinite(times_s[row] + positions.points[row].x))
      fixes.push_back({times_s[row] + offset_s, positions.points[row]});
  }
  return fixes;
}

std::pair<double, double> period_of(std::span<const double> times_s) {
  std::pair<double, double> period{INFINITY, -INFINITY};
  for (const double time_s : times_s)
    period = {std::fmin(period.first, time_s), std::fmax(period.second, time_s)};
  return period;
}

/// A clock with no date that runs for under a day is taken to be of the other file's day.
void borrow_date(std::vector<Timeline>& undated, const Timeline& dated) {
  const double start_s = period_of(dated.times_s).first;
  for (Timeline& timeline : undated) {
    const auto [first_s, last_s] = period_of(timeline.times_s);
    if (!(first_s < kDayS && last_s - first_s < kDayS && start_s > kEarliestDateS)) continue;
    const double days = std::round((start_s - first_s) / kDayS);
    for (double& time_s : timeline.times_s) time_s += days * kDayS;
    timeline.assumption +=
        fmt::format("{}times with no date are taken to start at {}",
                    timeline.assumption.empty() ? "" : ", and ", time_text(first_s + days * kDayS));
  }
}

std::string period_text(std::span<const double> times_s) {
  const auto [first_s, last_s] = period_of(times_s);
  if (first_s > last_s) return "no readable time";
  return fmt::format("{} to {}", time_text(first_s), time_text(last_s));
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
                        const Positions& fixes, std::ptrdiff_t matched) {
  constexpr int kHalfHourS = 1800;
  constexpr int kWidestZoneS = 28 * kHalfHourS;
  std::ptrdiff_t most = 2 * matched;
  std::string advice;
  if (most >= std::ssize(log[0].times_s)) return advice;
  const Track unshifted(fixes_of(track[0].times_s, fixes), fixes.is_local);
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

Result<Positions> join_by_time(std::vector<Timeline> log, std::vector<Timeline> track,
                               const Positions& fixes, double offset_s) {
  borrow_date(log, track[0]);
  borrow_date(track, log[0]);
  Positions best;
  std::ptrdiff_t most = 0;
  for (const Timeline& track_times : track) {
    const Track candidate(fixes_of(track_times.times_s, fixes, offset_s), fixes.is_local);
    for (const Timeline& log_times : log) {
      const std::ptrdiff_t matched = std::ranges::count_if(
          log_times.times_s, [&](double time_s) { return candidate.at(time_s).has_value(); });
      if (matched <= most) continue;
      most = matched;
      best = placed(log_times, candidate);
      best.is_local = fixes.is_local;
      best.swap_flags = fixes.swap_flags;
      best.note = fixes.note + ", joined to the track by time";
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

void place_between_fixes(std::span<const double> times_s, Positions& positions) {
  std::vector<Fix> fixes = fixes_of(times_s, positions);
  if (fixes.empty() || fixes.size() == times_s.size()) return;
  // A clock that ticks once in several fixes does not tell where the boat was.
  constexpr double kMaxSharedTickS = 2;
  std::size_t ticks = 1;
  for (std::size_t i = 1; i < fixes.size(); ++i)
    ticks += fixes[i].time_s != fixes[i - 1].time_s ? 1 : 0;
  if (2 * ticks < fixes.size() && usual_step_s(times_s) > kMaxSharedTickS) return;

  const bool fixes_are_sparse = 2 * fixes.size() <= times_s.size() + 1;
  const Track track(std::move(fixes), positions.is_local, fixes_are_sparse ? INFINITY : kMaxLapseS);
  std::size_t count = 0;
  for (std::size_t row = 0; row < times_s.size(); ++row) {
    if (positions.faults[row].empty()) continue;
    const std::optional<Point> position = track.at(times_s[row]);
    if (!position) {
      if (fixes_are_sparse) positions.faults[row] = "the log has no position fix near its time";
      continue;
    }
    positions.points[row] = *position;
    std::string().swap(positions.faults[row]);
    ++count;
  }
  if (count > 0)
    positions.note += fmt::format(
        "; {} rows with no fix are placed by their time, between the fixes before and after",
        count);
}

}  // namespace flotilla::table
