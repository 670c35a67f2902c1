#pragma once

#include <memory>
#include <vector>

#include "core/model/gp/process.hpp"

namespace flotilla::gp {

/// A posterior for any number of readings, at a bounded cost for each prediction.
///
/// Space is cut into tiles. Each has a small exact process over *all* the readings: those nearby
/// one by one, and those farther off as the means of ever larger clusters, much as Barnes and Hut
/// (1986) sum forces. Neighbouring tiles are blended, so the map has no seams, and far from any
/// reading they give way to one coarse overview.
class TiledProcess {
 public:
  TiledProcess(Kernel kernel, const Readings& readings);

  /// Whether `with` can take so many more. If not, it is time to build afresh.
  [[nodiscard]] bool has_room_for(Index readings) const;
  /// Shares the tiles that are far from the new readings.
  [[nodiscard]] TiledProcess with(const Readings& more) const;

  /// As Process::predict. A tile is solved when it is first needed.
  void predict(const Matrix& points, double* means, double* variances) const;
  /// One coarse process for the whole area.
  [[nodiscard]] std::shared_ptr<const Process> overview() const;

 private:
  struct Base;
  class Solution;

  std::shared_ptr<const Base> base_;
  Readings recent_;
  std::vector<std::shared_ptr<Solution>> tiles_;
  std::shared_ptr<Solution> overview_;
};

}  // namespace flotilla::gp
