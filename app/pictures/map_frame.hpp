#pragma once

#include <optional>
#include <string>

#include "app/pictures/colour_scale.hpp"
#include "core/point.hpp"

namespace flotilla::pictures {

/// Where a map lies on its page, and all that stands round it.
class MapFrame {
 public:
  static constexpr double kPageWidth = 900;

  /// It shows all of `bounds`, with a margin.
  explicit MapFrame(Box bounds);

  /// From metres to pixels.
  [[nodiscard]] Point place(Point position) const;
  /// The attributes x, y, width and height of the part of the page that shows `bounds`.
  [[nodiscard]] std::string extent(Box bounds) const;
  [[nodiscard]] std::string extent() const { return extent(shown_); }
  /// In pixels.
  [[nodiscard]] const Box& box() const { return box_; }

  /// Longitude and latitude along two edges, or metres where there is no origin.
  [[nodiscard]] std::string coordinates(std::optional<LonLat> origin) const;
  [[nodiscard]] std::string colour_bar(const ColourScale& scale, const std::string& label) const;
  /// With the north arrow, under the map.
  [[nodiscard]] std::string scale_bar() const;

 private:
  Box shown_;  ///< In metres.
  Box box_;
  double pixels_per_m_;
};

}  // namespace flotilla::pictures
