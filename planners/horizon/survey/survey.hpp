#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/model/prior.hpp"
#include "planners/horizon/route/neighbourhood.hpp"
#include "planners/horizon/survey/cells.hpp"
#include "planners/horizon/survey/readings.hpp"

namespace flotilla::horizon {

/// What the readings so far say of one part of the water: the model's kernel, where the field is
/// rough, and what is left to learn.
class Survey {
 public:
  /// It follows whichever of `parameters` is the hardest to predict.
  explicit Survey(std::vector<std::size_t> parameters)
      : parameters_(std::move(parameters)), parameter_(parameters_.front()) {}

  /// Cuts the part that holds `inside` into cells that suit so many readings. `revise` must follow.
  void lay_cells(const WaterMap& water, Point inside, double readings);
  /// Whether the samples have grown by a share since the last revision. Revisions then cost the
  /// same for each reading, however long the mission.
  [[nodiscard]] bool is_outdated(const PlanRequest& request) const;
  /// Refits the model and the roughness. `planned` is the number of waypoints in the boats' routes.
  void revise(const PlanRequest& request, double planned);
  /// Takes in new readings, and nothing else.
  void update(const PlanRequest& request);

  [[nodiscard]] const Cells& cells() const { return *cells_; }
  [[nodiscard]] const Prior& prior() const { return *prior_; }
  /// The mean distance between readings once the routes have been sailed; then the same in a cell.
  [[nodiscard]] double spacing_m() const { return spacing_m_; }
  [[nodiscard]] double spacing_m(std::size_t cell) const;
  /// How much the model's variance counts in the cell. The partition, the stops and the routes all
  /// follow from it.
  [[nodiscard]] double weight(std::size_t cell) const { return weights_[cell]; }
  /// What a boat's readings are to the survey, as in `Visit::lender`. Nothing if they are no use.
  [[nodiscard]] std::optional<std::uint8_t> lender_among(const BoatView& boat) const;
  /// Adds the cell's readings to `visits`, with those that the model borrows.
  void collect(const PlanRequest& request, std::size_t cell, std::vector<Visit>& visits) const;

  /// For each cell, its share of `count` more readings. They go where the readings, with `pending`,
  /// fall short of the density that the roughness calls for.
  [[nodiscard]] std::vector<double> demand(const PlanRequest& request, double count,
                                           std::span<const Visit> pending) const;

 private:
  /// For each cell, the readings that are not yet stale, with those of closely related parameters.
  [[nodiscard]] std::vector<double> fresh_counts(const PlanRequest& request) const;

  std::vector<std::size_t> parameters_;
  std::size_t parameter_;
  std::unique_ptr<const Cells> cells_;
  std::vector<ReadingsByCell> readings_;  ///< Of the parameter, and then of each of its lenders.
  std::shared_ptr<const Prior> prior_;
  std::vector<double> weights_;
  std::vector<double> density_;  ///< Of readings that each cell calls for, with a mean of 1.
  double spacing_m_ = 0;
  std::size_t revised_at_ = 0;  ///< The number of samples then.
  std::size_t fitted_at_ = 0;
};

}  // namespace flotilla::horizon
