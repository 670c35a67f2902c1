#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "core/point_index.hpp"

namespace flotilla {

inline constexpr std::size_t kMaxSites = 100'000;

/// The only places at which a mission may measure. With none, it may measure anywhere.
class SurveySites {
 public:
  SurveySites(Path places, double radius_m)
      : places_(std::move(places)), index_(places_), radius_m_(radius_m) {}

  [[nodiscard]] bool empty() const { return places_.empty(); }
  [[nodiscard]] std::span<const Point> places() const { return places_; }
  [[nodiscard]] double radius_m() const { return radius_m_; }

  /// The site that `position` belongs to: the nearest, if that is within the radius.
  [[nodiscard]] std::optional<std::size_t> site_at(Point position) const {
    const PointIndex::Found nearest = index_.nearest_within(position, radius_m_);
    return nearest ? std::optional(nearest.index) : std::nullopt;
  }

 private:
  Path places_;
  PointIndex index_;
  double radius_m_;
};

}  // namespace flotilla
