#pragma once

#include <memory>
#include <vector>

#include "core/model/gp/matrix.hpp"
#include "core/point.hpp"
#include "core/water/grid.hpp"

namespace flotilla {

class WaterMap;

/// Further coordinates, in metres, that set places apart when land lies between them.
///
/// A kernel of distance through water need not be positive definite. One of straight distance in
/// position and these coordinates together always is. Open water needs none.
class Detours {
 public:
  static constexpr gp::Index kMaxSize = 4;
  using Coordinates = Eigen::Matrix<double, 1, kMaxSize>;

  explicit Detours(std::shared_ptr<const WaterMap> water);

  [[nodiscard]] gp::Index size() const { return size_; }
  /// The first `size()` are in use.
  [[nodiscard]] Coordinates at(Point position) const;

 private:
  [[nodiscard]] bool are_joined(const Coordinates& a, const Coordinates& b) const;
  void smooth();

  std::shared_ptr<const WaterMap> water_;
  gp::Index size_ = 0;
  std::vector<Coordinates> of_nodes_;
  Grid grid_;
  std::vector<Coordinates> of_cells_;
};

}  // namespace flotilla
