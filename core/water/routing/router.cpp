#include "core/water/routing/router.hpp"

#include <array>
#include <functional>

#include "core/water/geometry/notches.hpp"

namespace flotilla::water {
namespace {

constexpr std::size_t kWantedCorners = 1000;
/// All the trees together then take at most 100 MB.
constexpr std::size_t kMaxCornersWithTrees = 2500;
/// With no trees, the search tries routes of these lengths first, over that of the straight line.
constexpr std::array kDetoursTried{1.03, 1.5};
constexpr double kRoundingM = 1e-3;
constexpr std::size_t kCachedEnds = 1021;

double length_to_step_m(const Path& steps, std::size_t step) {
  return path_length_m(std::span(steps).first(step + 1));
}

/// The start's steps up to `leave`, then `middle`, then the goal's steps back from `join`.
Path joined(const Path& start, std::size_t leave, const Path& middle, const Path& goal,
            std::size_t join) {
  Path path;
  for (std::size_t step = 0; step <= leave; ++step) path.push_back(start[step]);
  for (const Point point : middle) path.push_back(point);
  for (std::size_t step = join + 1; step-- > 0;) path.push_back(goal[step]);
  return path;
}

}  // namespace

bool Router::Corner::is_tangent_from(Point other) const {
  constexpr double kTolerance = 1e-9;
  const Point line = other - position;
  return cross(line, back) * cross(line, ahead) >= -kTolerance * dot(line, line);
}

std::vector<Router::Corner> Router::corners_of(std::span<const Polygon> parts) {
  std::vector<Corner> corners;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const Path* ring : rings_of(parts.subspan(part, 1))) {
      for (std::size_t i = 0; i < ring->size(); ++i) {
        const Point here = (*ring)[i];
        const Point back = (*ring)[(i + ring->size() - 1) % ring->size()] - here;
        const Point ahead = (*ring)[(i + 1) % ring->size()] - here;
        if (cross(back, ahead) <= 0) continue;
        corners.push_back({here, back * (1 / length_m(back)), ahead * (1 / length_m(ahead)),
                           static_cast<int>(part)});
      }
    }
  }
  return corners;
}

/// The graph grows with the square of the corners, so a rough shore gives up deeper notches.
std::vector<Polygon> Router::open_water(const FreeSpace& free_space) {
  constexpr double kWidthInDeepestNotches = 100;
  const double deepest_m = std::sqrt(area_m2(free_space.parts())) / kWidthInDeepestNotches;
  for (double depth_m = free_space.margin_m() / 2;; depth_m *= 2) {
    std::vector<Polygon> open = without_notches(free_space.parts(), depth_m);
    if (depth_m > deepest_m || corners_of(open).size() <= kWantedCorners) return open;
  }
}

Router::Router(const FreeSpace& free_space) : Router(free_space, open_water(free_space)) {}

Router::Router(const FreeSpace& free_space, std::span<const Polygon> open)
    : free_space_(free_space),
      open_(open),
      corners_(corners_of(open)),
      graph_(join_corners()),
      trees_(corners_.size() <= kMaxCornersWithTrees ? corners_.size() : 0),
      cache_(kCachedEnds) {}

bool Router::is_visible(Point from, const Corner& corner) const {
  return !free_space_.outline().plainly_leaves(from, corner.position) &&
         free_space_.keeps_margin(from, corner.position);
}

Graph Router::join_corners() const {
  std::vector<Point> places;
  std::vector<Graph::Leg> legs;
  for (std::size_t i = 0; i < corners_.size(); ++i) {
    const Corner& a = corners_[i];
    places.push_back(a.position);
    for (std::size_t k = i + 1; k < corners_.size() && corners_[k].part == a.part; ++k) {
      const Corner& b = corners_[k];
      if (a.is_tangent_from(b.position) && b.is_tangent_from(a.position) &&
          is_visible(a.position, b)) {
        legs.emplace_back(i, k);
      }
    }
  }
  return {places, legs};
}

std::optional<Router::Approach> Router::approach(Point end) const {
  const std::optional<Foot> entry = free_space_.entry(end);
  if (!entry) return std::nullopt;
  Approach result{{end}, 0, entry->id};
  if (entry->position != end) {
    result.steps.push_back(entry->position);
    if (!free_space_.is_navigable(end)) result.first_navigable = 1;
  }
  if (!open_.contains(entry->position)) {
    const auto mouth = open_.edges().nearest_if(entry->position, kInfinity, [&](const Foot& foot) {
      return foot.id == entry->id && free_space_.keeps_margin(entry->position, foot.position);
    });
    if (mouth && mouth->distance_m > 1e-9) result.steps.push_back(mouth->position);
  }
  return result;
}

std::vector<Router::Link> Router::links(const Approach& approach, int part,
                                        const std::vector<bool>& left_out) const {
  std::vector<Link> result;
  const auto [first, last] = std::ranges::equal_range(corners_, part, {}, &Corner::part);
  for (auto corner = first; corner != last; ++corner) {
    if (!left_out.empty() && left_out[corner - corners_.begin()]) continue;
    for (std::size_t step = approach.first_navigable; step < approach.steps.size(); ++step) {
      const Point from = approach.steps[step];
      if (!corner->is_tangent_from(from) || !is_visible(from, *corner)) continue;
      result.push_back(
          {static_cast<int>(corner - corners_.begin()), step,
           length_to_step_m(approach.steps, step) + distance_m(from, corner->position)});
      break;
    }
  }
  return result;
}

Router::Links Router::cached_links(const Approach& approach, int part) const {
  const Point end = approach.steps.front();
  CachedLinks& cached =
      cache_[(std::hash<double>()(end.x) ^ std::hash<double>()(end.y) << 1) % cache_.size()];
  std::unique_lock lock(cache_mutex_);
  if (cached.links && cached.end == end && cached.part == part) return cached.links;
  lock.unlock();
  Links found = std::make_shared<const std::vector<Link>>(links(approach, part, {}));
  lock.lock();
  cached = {end, part, found};
  return found;
}

const Labels& Router::tree_from(int corner) const {
  Tree& tree = trees_[corner];
  std::call_once(tree.grown, [&] {
    tree.labels = Labels(corners_.size());
    tree.labels.offer(corner, 0, corner);
    graph_.dijkstra(tree.labels);
  });
  return tree.labels;
}

Path Router::straight_across(const Approach& start, const Approach& goal) const {
  for (std::size_t leave = start.first_navigable; leave < start.steps.size(); ++leave) {
    for (std::size_t join = goal.first_navigable; join < goal.steps.size(); ++join) {
      if (free_space_.keeps_margin(start.steps[leave], goal.steps[join])) {
        return joined(start.steps, leave, {}, goal.steps, join);
      }
    }
  }
  return {};
}

/// Among many islands a route is seldom much longer than the straight line, and few corners lie in
/// the ellipse that this leaves. A longer route that is found there bounds the second search.
Path Router::round_corners(const Approach& start, const Approach& goal) const {
  if (!trees_.empty()) return round_corners(start, goal, kInfinity);
  const double straight_m = distance_m(start.steps.front(), goal.steps.front());
  for (const double detour : kDetoursTried) {
    Path path = round_corners(start, goal, detour * straight_m);
    if (path.empty()) continue;
    const double found_m = path_length_m(path);
    return found_m <= detour * straight_m ? path : round_corners(start, goal, found_m + kRoundingM);
  }
  return round_corners(start, goal, kInfinity);
}

Path Router::round_corners(const Approach& start, const Approach& goal, double limit_m) const {
  std::vector<bool> left_out(limit_m < kInfinity ? corners_.size() : 0);
  for (std::size_t i = 0; i < left_out.size(); ++i) {
    left_out[i] = distance_m(start.steps.front(), corners_[i].position) +
                      distance_m(corners_[i].position, goal.steps.front()) >
                  limit_m;
  }
  const auto links_of = [&](const Approach& end) {
    return left_out.empty()
               ? cached_links(end, goal.part)
               : std::make_shared<const std::vector<Link>>(links(end, goal.part, left_out));
  };
  const Links leaving = links_of(start);
  if (leaving->empty()) return {};
  const Links arriving = links_of(goal);

  // Trees are grown from the goal's side, since many routes share a goal: home.
  struct {
    double length_m = kInfinity;
    const Labels* tree = nullptr;
    const Link* leave = nullptr;
  } best;
  const auto consider = [&](const Labels& tree, double last_leg_m) {
    for (const Link& link : *leaving) {
      const double total_m = link.length_m + tree.distance_m[link.corner] + last_leg_m;
      if (total_m < best.length_m) best = {total_m, &tree, &link};
    }
  };
  Labels own_tree(trees_.empty() ? corners_.size() : 0);
  if (trees_.empty()) {
    for (const Link& link : *arriving) own_tree.offer(link.corner, link.length_m, link.corner);
    graph_.dijkstra(own_tree, left_out);  // Their labels stay infinite.
    consider(own_tree, 0);
  } else {
    for (const Link& link : *arriving) consider(tree_from(link.corner), link.length_m);
  }
  if (best.tree == nullptr) return {};

  Path middle;
  for (int corner = best.leave->corner; corner >= 0; corner = best.tree->previous[corner]) {
    middle.push_back(corners_[corner].position);
  }
  const auto join =
      std::ranges::find(*arriving, best.tree->source[best.leave->corner], &Link::corner);
  return joined(start.steps, best.leave->step, middle, goal.steps, join->step);
}

Path Router::smoothed(const Path& path) const {
  Path result{path.front()};
  for (std::size_t i = 1; i + 1 < path.size(); ++i) {
    if (!free_space_.is_clear(result.back(), path[i + 1])) result.push_back(path[i]);
  }
  result.push_back(path.back());
  return result;
}

std::optional<Path> Router::route(Point from, Point to) const {
  if (free_space_.is_kept_out(to)) return std::nullopt;
  const std::optional<Approach> start = approach(from);
  const std::optional<Approach> goal = approach(to);
  if (!start || !goal) return std::nullopt;
  // A boat on its last leg into the margin must not be sent out again.
  if (distance_m(from, to) <= length_to_step_m(goal->steps, goal->first_navigable) + 1e-6 &&
      free_space_.keeps_off_land(from, to)) {
    return Path{from, to};
  }
  Path best = straight_across(*start, *goal);
  if (Path other = round_corners(*start, *goal);
      !other.empty() && (best.empty() || path_length_m(other) < path_length_m(best))) {
    best = std::move(other);
  }
  if (best.empty()) return std::nullopt;
  return smoothed(best);
}

}  // namespace flotilla::water
