#pragma once

#include <functional>
#include <span>
#include <vector>

#include "messages/mission/scenario.hpp"

namespace flotilla {

/// The true value of each parameter: the user's raster, or a field made from the seed.
class Field {
 public:
  explicit Field(const Scenario& scenario);

  [[nodiscard]] double value(std::size_t parameter, Point position, double time_s) const {
    const Layer& layer = layers_[parameter];
    return layer.offset + layer.gain * layer.shape(position, time_s);
  }
  /// Over the water, at the start.
  [[nodiscard]] double sd(std::size_t parameter) const { return layers_[parameter].sd; }
  /// A field from a table of sites is known nowhere else, and is scored at these. Otherwise empty.
  [[nodiscard]] std::span<const Point> scored_sites() const { return scored_sites_; }

  using Shape = std::function<double(Point, double time_s)>;

 private:
  struct Layer {
    Shape shape;
    double offset = 0;
    double gain = 1;
    double sd = 1;
  };
  std::vector<Layer> layers_;
  Path scored_sites_;
};

}  // namespace flotilla
