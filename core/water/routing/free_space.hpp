#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/water/geometry/region.hpp"

namespace flotilla::water {

/// The free space of a workspace: all that is a margin from its outline and obstacles, exactly.
///
/// Its *parts* are polygons drawn a little inside the navigable water, so that every place and leg
/// in them is navigable whatever the rounding.
class FreeSpace {
 public:
  FreeSpace(std::span<const Polygon> outline, std::span<const Polygon> obstacles, double margin_m,
            std::vector<Polygon> parts);

  [[nodiscard]] const Region& outline() const { return outline_; }
  [[nodiscard]] double margin_m() const { return margin_m_; }
  [[nodiscard]] std::span<const Polygon> parts() const { return parts_; }
  [[nodiscard]] const Region& inner() const { return inner_; }

  [[nodiscard]] double clearance_m(Point position) const;
  [[nodiscard]] bool is_kept_out(Point position) const { return obstacles_.contains(position); }
  [[nodiscard]] bool is_clear(Point from, Point to) const;
  [[nodiscard]] bool is_navigable(Point position) const { return is_clear(position, position); }
  /// `is_clear` for a leg of which one end is known to be navigable.
  [[nodiscard]] bool keeps_margin(Point from, Point to) const;
  /// Whether a leg from a place on water touches neither land nor the rim of a keep-out zone.
  [[nodiscard]] bool keeps_off_land(Point from, Point to) const;

  /// The nearest place in a part that a boat can make for in a straight line, with that part as
  /// id: `position` itself if it is in one, and nothing from land.
  [[nodiscard]] std::optional<Foot> entry(Point position) const;
  /// `entry`, or failing that the nearest place in any part.
  [[nodiscard]] Foot entry_or_nearest(Point position) const;

 private:
  Region outline_;
  Region obstacles_;
  double margin_m_;
  std::vector<Polygon> parts_;
  Region inner_;
};

}  // namespace flotilla::water
