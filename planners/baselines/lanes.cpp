#include "planners/baselines/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include "planners/parts/point_index.hpp"
#include "planners/parts/routing.hpp"

namespace flotilla {
namespace {

/// The stops on one unbroken piece of a lane.
using Run = Path;

/// A wider gap along a lane breaks it. In spacings of the places.
constexpr double kWidestGap = 2.5;
/// A lane that ends nearer than this to the shore ends at it. In the same spacings.
constexpr double kShoreBand = 1.5;

class Mower {
 public:
  Mower(const PlanRequest& request, const BoatView& boat, const LaneSurvey& survey)
      : request_(request), boat_(boat), survey_(survey), index_(survey.places) {}

  /// Tries more and more lanes along `heading` until the boat cannot finish them.
  void try_heading(Point heading) {
    std::vector<Point> places(survey_.places.begin(), survey_.places.end());
    std::ranges::stable_sort(places, {}, [&](Point place) { return dot(heading, place); });
    const auto across = [&](Point place) { return cross(heading, place); };
    const auto [right, left] = std::ranges::minmax(places, {}, across);
    const double edge_m = across(right) - survey_.place_spacing_m / 2;
    const double width_m = across(left) - across(right) + survey_.place_spacing_m;

    const double area_m2 =
        static_cast<double>(places.size()) * std::pow(survey_.place_spacing_m, 2);
    const double sailed_m = std::min(
        boat_.range_left_m, static_cast<double>(survey_.most_stops) * survey_.stop_spacing_m);
    const double most_lanes = std::max(1.0, width_m / survey_.place_spacing_m);
    const double lanes_if_all_mown = std::min(width_m * sailed_m / area_m2, most_lanes);
    for (int count = std::max(1, static_cast<int>(lanes_if_all_mown / 3)); count <= most_lanes;
         count += 1 + count / 8) {
      std::vector<Path> lanes(count);
      for (const Point place : places) {
        lanes[static_cast<int>((across(place) - edge_m) / width_m * count)].push_back(place);
      }
      std::vector<Run> runs;
      for (const Path& lane : lanes) add_runs(lane, heading, width_m / count, runs);
      two_opt(runs);
      if (!consider(runs)) break;
    }
  }

  Path best() && { return std::move(best_); }

 private:
  /// Breaks a lane where land or other boats' water does.
  void add_runs(std::span<const Point> lane, Point heading, double lane_m, std::vector<Run>& runs) {
    while (!lane.empty()) {
      const auto gap = std::ranges::adjacent_find(lane, [&](Point a, Point b) {
        return dot(heading, b - a) > kWidestGap * survey_.place_spacing_m;
      });
      const std::size_t count = std::min<std::size_t>(gap - lane.begin() + 1, lane.size());
      Run run = stops_in(lane.first(count), heading, lane_m);
      const Point last = runs.empty() ? boat_.position : runs.back().back();
      if (distance_m(last, run.back()) < distance_m(last, run.front())) std::ranges::reverse(run);
      runs.push_back(std::move(run));
      lane = lane.subspan(count);
    }
  }

  /// Each stop is in the middle of the water round it, so lanes bend with the shore. The end stops
  /// are half a lane or half a stop spacing inside the piece, whichever is less, but a transect's
  /// are at the shore.
  [[nodiscard]] Run stops_in(std::span<const Point> piece, Point heading, double lane_m) const {
    const auto along = [&](Point place) { return dot(heading, place); };
    const double length_m = along(piece.back()) - along(piece.front());
    const double inset_m = std::min({lane_m, survey_.stop_spacing_m, length_m}) / 2;
    const double reach_m = std::max(inset_m, kWidestGap * survey_.place_spacing_m);
    const auto inset_at = [&](Point end) {
      const bool at_shore = request_.water.clearance_m(end) < kShoreBand * survey_.place_spacing_m;
      return survey_.transects && at_shore ? 0 : inset_m;
    };
    const double first_m = inset_at(piece.front());
    const double last_m = length_m - inset_at(piece.back());
    const auto steps = static_cast<int>(std::round((last_m - first_m) / survey_.stop_spacing_m));
    Run run;
    for (int step = 0; step <= steps; ++step) {
      const double at_m =
          along(piece.front()) + std::lerp(first_m, last_m, steps > 0 ? 1.0 * step / steps : 0.5);
      const std::span around(std::ranges::lower_bound(piece, at_m - reach_m, {}, along),
                             std::ranges::upper_bound(piece, at_m + reach_m, {}, along));
      Point middle = std::accumulate(around.begin(), around.end(), Point{}) *
                     (1 / static_cast<double>(around.size()));
      middle = middle + heading * (at_m - along(middle));
      const bool usable = request_.water.is_navigable(middle);
      run.push_back(usable ? middle : survey_.places[index_.nearest(middle).index]);
    }
    return run;
  }

  const Path& way(Point from, Point to) {
    const auto [found, added] = ways_.try_emplace({from.x, from.y, to.x, to.y});
    if (added) found->second = way_towards(request_.water, from, to);
    return found->second;
  }

  /// 2-opt (Croes, 1958) on whole runs, which finds the order that suits islands and bays.
  void two_opt(std::vector<Run>& runs) {
    const auto way_m = [&](Point from, Point to) { return path_length_m(way(from, to)); };
    constexpr int kMostPasses = 20;
    bool improved = true;
    for (int pass = 0; pass < kMostPasses && std::exchange(improved, false); ++pass) {
      for (std::size_t first = 0; first < runs.size(); ++first) {
        const Point before = first == 0 ? boat_.position : runs[first - 1].back();
        for (std::size_t last = first; last < runs.size(); ++last) {
          const bool at_end = last + 1 == runs.size();
          const Point after = at_end ? boat_.home : runs[last + 1].front();
          const auto links_m = [&](const auto& measure, Point in, Point out) {
            const bool goes_on = !at_end || request_.goal.must_return;
            return measure(before, in) + (goes_on ? measure(out, after) : 0);
          };
          const Point in = runs[first].front();
          const Point out = runs[last].back();
          const double to_beat_m = links_m(way_m, in, out) - 1;
          if (links_m(distance_m, out, in) >= to_beat_m) continue;
          if (links_m(way_m, out, in) >= to_beat_m) continue;
          std::reverse(runs.begin() + first, runs.begin() + last + 1);
          for (std::size_t i = first; i <= last; ++i) std::ranges::reverse(runs[i]);
          improved = true;
        }
      }
    }
  }

  /// Scores as much of the runs as the boat can afford; true if that is all of them.
  bool consider(const std::vector<Run>& runs) {
    Path stops{boat_.position};
    const bool whole = sail(runs, stops);
    if (request_.goal.must_return) {
      for (const Waypoint& next : stops_to(stops.back(), boat_.home).waypoints) {
        if (next.stop && stops.size() <= survey_.most_stops) stops.push_back(next.position);
      }
      if (stops.size() > 1 && distance_m(stops.back(), boat_.home) < survey_.stop_spacing_m / 2) {
        stops.pop_back();
      }
    }
    const PointIndex nearest_stop(stops);
    double gaps = 0;
    for (const Point place : survey_.places) gaps += nearest_stop.nearest(place).squared_m2;
    if (gaps < least_gaps_) {
      least_gaps_ = gaps;
      best_.assign(stops.begin() + 1, stops.end());
    }
    return whole;
  }

  bool sail(const std::vector<Run>& runs, Path& stops) {
    double range_m = boat_.range_left_m;
    for (const Run& run : runs) {
      for (const Point goal : run) {
        Point at = stops.back();
        for (const Waypoint& next : stops_to(at, goal).waypoints) {
          range_m -= distance_m(std::exchange(at, next.position), next.position);
          if (!next.stop) continue;
          if (stops.size() > survey_.most_stops || !can_return(at, range_m)) return false;
          stops.push_back(at);
        }
      }
    }
    return true;
  }

  FollowRoute stops_to(Point from, Point to) {
    return even_stops_along(way(from, to),
                            survey_.stops_between_lanes ? survey_.stop_spacing_m : HUGE_VAL);
  }

  [[nodiscard]] bool can_return(Point from, double range_m) const {
    // Going back the way it came is always possible, which spares most searches for a way home.
    const double sailed_m = boat_.range_left_m - range_m;
    return range_m >= sailed_m + start_to_home_m_ ||
           range_m >= range_to_keep_m(request_, boat_, from);
  }

  const PlanRequest& request_;
  const BoatView& boat_;
  const LaneSurvey& survey_;
  PointIndex index_;
  double start_to_home_m_ = range_to_keep_m(request_, boat_, boat_.position);
  std::map<std::tuple<double, double, double, double>, Path> ways_;
  Path best_;
  double least_gaps_ = HUGE_VAL;
};

}  // namespace

Path lane_stops(const PlanRequest& request, const BoatView& boat, const LaneSurvey& survey) {
  constexpr int kHeadings = 8;
  if (survey.places.empty() || boat.range_left_m <= 0) return {};
  Mower mower(request, boat, survey);
  for (int heading = 0; heading < kHeadings; ++heading) {
    mower.try_heading(unit_vector(std::numbers::pi * heading / kHeadings));
  }
  return std::move(mower).best();
}

}  // namespace flotilla
