#pragma once

#include <cstddef>
#include <optional>
#include <set>

#include "core/planner.hpp"

namespace flotilla {

/// The sites that are neither measured nor on some boat's route.
class SiteBook {
 public:
  explicit SiteBook(const PlanRequest& request) : request_(request) {}

  /// Takes the site at `position`, if there is one.
  void take(Point position);
  void take_stops_of(const Task& task);

  /// Where the boat stands to measure the free site nearest to `place` that it has a way to.
  [[nodiscard]] std::optional<Point> nearest_stop(const BoatView& boat, Point place) const;

 private:
  const PlanRequest& request_;
  std::set<std::size_t> taken_;
};

}  // namespace flotilla
