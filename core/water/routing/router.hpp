#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/water/routing/free_space.hpp"
#include "core/water/routing/graph.hpp"

namespace flotilla::water {

/// Shortest routes on the reduced visibility graph (LaValle, Planning Algorithms, 2006, 6.2.4):
/// a shortest route bends only at reflex corners, along lines that are tangent to them.
class Router {
 public:
  explicit Router(const FreeSpace& free_space);

  [[nodiscard]] std::optional<Path> route(Point from, Point to) const;

 private:
  struct Corner {
    Point position;
    Point back;  ///< Unit vectors along the bank.
    Point ahead;
    int part = 0;

    [[nodiscard]] bool is_tangent_from(Point other) const;
  };
  /// The steps from one end of a route to open water, the end itself first.
  struct Approach {
    Path steps;
    std::size_t first_navigable = 0;
    int part = 0;
  };
  /// A leg to a corner from one step of an approach.
  struct Link {
    int corner = 0;
    std::size_t step = 0;
    double length_m = 0;  ///< From the end of the route.
  };
  using Links = std::shared_ptr<const std::vector<Link>>;
  struct CachedLinks {
    Point end;
    int part = 0;
    Links links;
  };
  struct Tree {
    std::once_flag grown;
    Labels labels;
  };

  static std::vector<Corner> corners_of(std::span<const Polygon> parts);
  static std::vector<Polygon> open_water(const FreeSpace& free_space);
  Router(const FreeSpace& free_space, std::span<const Polygon> open);
  [[nodiscard]] bool is_visible(Point from, const Corner& corner) const;
  [[nodiscard]] Graph join_corners() const;

  [[nodiscard]] std::optional<Approach> approach(Point end) const;
  [[nodiscard]] std::vector<Link> links(const Approach& approach, int part,
                                        const std::vector<bool>& left_out) const;
  /// The same, with none left out. They are most of a route's cost, and routes share their ends.
  [[nodiscard]] Links cached_links(const Approach& approach, int part) const;
  [[nodiscard]] const Labels& tree_from(int corner) const;
  [[nodiscard]] Path straight_across(const Approach& start, const Approach& goal) const;
  [[nodiscard]] Path round_corners(const Approach& start, const Approach& goal) const;
  /// Considers only the corners that a route of at most `limit_m` could pass.
  [[nodiscard]] Path round_corners(const Approach& start, const Approach& goal,
                                   double limit_m) const;
  [[nodiscard]] Path smoothed(const Path& path) const;

  const FreeSpace& free_space_;
  Region open_;
  std::vector<Corner> corners_;
  Graph graph_;
  mutable std::deque<Tree> trees_;  ///< Grown on first use; empty when they would be too large.
  mutable std::mutex cache_mutex_;
  mutable std::vector<CachedLinks> cache_;  ///< The latest for each hash of an end.
};

}  // namespace flotilla::water
