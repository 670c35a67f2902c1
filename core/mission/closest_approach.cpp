#include "core/mission/closest_approach.hpp"

#include <algorithm>

namespace flotilla {
namespace {

/// A stretch of a track at one velocity, within one window of time.
struct Segment {
  std::size_t track = 0;
  double from_s = 0;
  double to_s = 0;
  Point from;
  Point velocity;
  double west_m = 0;
  double east_m = 0;

  [[nodiscard]] Point at(double time_s) const { return from + velocity * (time_s - from_s); }
};

std::optional<Approach> approach_of(const Segment& one, const Segment& other) {
  const double from_s = std::max(one.from_s, other.from_s);
  const double span_s = std::min(one.to_s, other.to_s) - from_s;
  if (span_s <= 0) return {};
  const Point offset = other.at(from_s) - one.at(from_s);
  const Point closing = other.velocity - one.velocity;
  const double after_s =
      closing == Point{} ? 0
                         : std::clamp(-dot(offset, closing) / dot(closing, closing), 0.0, span_s);
  return Approach{length_m(offset + closing * after_s), from_s + after_s, one.track, other.track};
}

/// Walks one track, a window at a time.
struct Cursor {
  std::size_t track = 0;
  std::size_t next = 1;

  /// Returns when it is next afloat.
  double add_segments(std::span<const TrackFix> fixes, double from_s, double to_s,
                      std::vector<Segment>& segments) {
    for (; next < fixes.size(); ++next) {
      const TrackFix& start = fixes[next - 1];
      const TrackFix& end = fixes[next];
      if (start.ashore || end.time_s <= std::max(start.time_s, from_s)) continue;
      if (start.time_s >= to_s) return start.time_s;
      const Point velocity = (end.position - start.position) * (1 / (end.time_s - start.time_s));
      const double begins_s = std::max(start.time_s, from_s);
      Segment segment{track, begins_s, std::min(end.time_s, to_s),
                      start.position + velocity * (begins_s - start.time_s), velocity};
      segment.west_m = std::min(segment.from.x, segment.at(segment.to_s).x);
      segment.east_m = std::max(segment.from.x, segment.at(segment.to_s).x);
      segments.push_back(segment);
      if (end.time_s > to_s) return to_s;
    }
    return HUGE_VAL;
  }
};

}  // namespace

std::optional<Approach> closest_approach(
    std::span<const std::vector<TrackFix>> tracks,
    const std::function<bool(std::size_t, std::size_t)>& counts) {
  constexpr double kWindowS = 60;
  constexpr double kMaxWindows = 1e5;
  std::vector<Cursor> cursors;
  double from_s = HUGE_VAL;
  double last_s = -HUGE_VAL;
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    if (tracks[track].empty()) continue;
    cursors.push_back({track});
    from_s = std::min(from_s, tracks[track].front().time_s);
    last_s = std::max(last_s, tracks[track].back().time_s);
  }
  const double window_s = std::max(kWindowS, (last_s - from_s) / kMaxWindows);

  std::optional<Approach> closest;
  std::vector<Segment> segments;
  while (from_s < last_s) {
    segments.clear();
    const double to_s = from_s + window_s;
    double next_s = HUGE_VAL;
    for (Cursor& cursor : cursors)
      next_s = std::min(next_s, cursor.add_segments(tracks[cursor.track], from_s, to_s, segments));
    from_s = next_s;

    // A sweep from west to east, which stops looking where nothing could be closer.
    std::ranges::stable_sort(segments, {}, &Segment::west_m);
    for (auto one = segments.begin(); one != segments.end(); ++one) {
      for (auto other = one + 1; other != segments.end(); ++other) {
        if (closest && other->west_m - one->east_m >= closest->distance_m) break;
        if (one->track == other->track) continue;
        const std::optional<Approach> approach = approach_of(*one, *other);
        if (approach && (!closest || approach->distance_m < closest->distance_m) &&
            counts(one->track, other->track))
          closest = approach;
      }
    }
  }
  return closest;
}

}  // namespace flotilla
