#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "planners/horizon/survey/cells.hpp"

namespace flotilla::horizon {

/// A key that is equal for places in one square of a grid.
std::uint64_t grid_square(Point place, double side_m);

/// One parameter's readings by cell. It keeps only the latest in each square of a grid, so their
/// number is bounded however densely the boats log.
class ReadingsByCell {
 public:
  /// Keeps a reference to the cells.
  ReadingsByCell(const Cells& cells, std::size_t parameter, double square_m)
      : cells_(&cells), parameter_(parameter), square_m_(square_m), by_cell_(cells.size()) {}

  /// Takes in those of the request's samples that it has not seen.
  void update(const PlanRequest& request);

  [[nodiscard]] std::size_t parameter() const { return parameter_; }
  /// Indices into the samples.
  [[nodiscard]] std::span<const std::size_t> in(std::size_t cell) const { return by_cell_[cell]; }

 private:
  struct Entry {
    std::size_t cell = 0;
    std::size_t sample = 0;
  };

  const Cells* cells_;
  std::size_t parameter_;
  double square_m_;
  std::vector<std::vector<std::size_t>> by_cell_;
  std::unordered_map<std::uint64_t, Entry> latest_;  ///< By square. Never iterated.
  std::size_t seen_ = 0;
};

}  // namespace flotilla::horizon
