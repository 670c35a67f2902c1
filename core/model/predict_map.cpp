#include "core/model/predict_map.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/parallel.hpp"
#include "core/water/geometry/segment_tree.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {
namespace {

/// Points beyond each edge of the grid, for the cubic's stencil.
constexpr int kPad = 4;
/// Points for one thread at a time. It is fixed, so that a map does not depend on the cores.
constexpr std::size_t kBatch = 2048;
/// Flags for what covers the ground.
constexpr std::uint8_t kWater = 1;
constexpr std::uint8_t kLand = 2;
/// A field can change abruptly at the shore, so interpolation there must pass a harder test.
constexpr double kShoreStrictness = 10;

/// Every `stride`th cell of the grid. Point (kPad, kPad) is its first cell.
struct Lattice {
  int stride = 1;
  int columns = 0;
  int rows = 0;
  /// What there is among the `stride` by `stride` cells that begin at each point.
  std::vector<std::uint8_t> ground;

  Lattice(const Grid& grid, int cells)
      : stride(cells),
        columns((grid.columns - 1) / cells + 1 + 2 * kPad),
        rows((grid.rows - 1) / cells + 1 + 2 * kPad),
        ground(static_cast<std::size_t>(columns) * rows, kLand) {}

  [[nodiscard]] std::size_t index(int column, int row) const {
    return static_cast<std::size_t>(row) * columns + column;
  }
  /// Whether a block that has this point as a corner holds such ground.
  [[nodiscard]] bool borders(std::uint8_t kind, std::size_t point) const {
    const std::uint8_t* at = &ground[point];
    if (stride == 1 || point <= static_cast<std::size_t>(columns)) return (*at & kind) != 0;
    return ((*at | at[-1] | at[-columns] | at[-columns - 1]) & kind) != 0;
  }
};

/// Where a column or row falls in the next coarser lattice, rounded down.
int coarser(int place) { return (place + kPad) / 2; }

/// Calls `visit(cell, point)` for each water cell and its point in the finest lattice.
template <class Visit>
void for_each_water_cell(const WaterMap& water, const Lattice& finest, const Visit& visit) {
  const std::size_t columns = water.grid().columns;
  std::size_t row_end = columns;
  std::size_t shift = finest.index(kPad, kPad);
  for (const std::size_t cell : water.water_cells()) {
    for (; cell >= row_end; row_end += columns) shift += 2 * kPad;
    visit(cell, cell + shift);
  }
}

/// From every cell up to a stride at which no feature of the field can hide between the points.
std::vector<Lattice> lattices_for(const WaterMap& water, const ModelSummary& summary) {
  const double readings = std::clamp(static_cast<double>(summary.readings), 400.0, 10000.0);
  const double widest_m =
      std::min(summary.shortest_length_m, 1.5 * std::sqrt(water.area_m2() / readings));
  std::vector<Lattice> lattices{{water.grid(), 1}};
  for_each_water_cell(water, lattices[0],
                      [ground = lattices[0].ground.data()](std::size_t, std::size_t point) {
                        ground[point] = kWater;
                      });
  while (2 * lattices.back().stride * water.grid().cell_m <= widest_m) {
    const Lattice& fine = lattices.back();
    Lattice coarse(water.grid(), 2 * fine.stride);
    const int down = fine.columns;
    for (int row = kPad; row < fine.rows - kPad; row += 2) {
      const std::uint8_t* from = &fine.ground[fine.index(kPad, row)];
      std::uint8_t* to = &coarse.ground[coarse.index(kPad, coarser(row))];
      for (int pair = coarse.columns - 2 * kPad; pair > 0; --pair, from += 2)
        *to++ = from[0] | from[1] | from[down] | from[down + 1];
    }
    lattices.push_back(std::move(coarse));
  }
  return lattices;
}

/// The four-point rule of Dubuc (1986): the cubic through four even points, midway.
float midway(float before, float from, float to, float after) {
  return 0.5625F * (from + to) - 0.0625F * (before + after);
}

std::vector<float> interpolated(const std::vector<float>& values, const Lattice& coarse,
                                const Lattice& fine) {
  std::vector<float> result(fine.ground.size());
  std::vector<float> between(coarse.columns);
  const std::ptrdiff_t down = coarse.columns;
  for (int row = 0; row < fine.rows; ++row) {
    const float* line = &values[coarse.index(0, coarser(row))];
    if (row % 2 == 1) {
      for (std::ptrdiff_t i = 0; i < down; ++i) {
        between[i] = midway(line[i - down], line[i], line[i + down], line[i + 2 * down]);
      }
      line = between.data();
    }
    line += coarser(0);
    float* const out = &result[fine.index(0, row)];
    for (int i = 0; i < (fine.columns + 1) / 2; ++i) out[2 * i] = line[i];
    for (int i = 0; i < fine.columns / 2; ++i) {
      out[2 * i + 1] = midway(line[i - 1], line[i], line[i + 1], line[i + 2]);
    }
  }
  return result;
}

/// Halves the stride again and again. Each time it interpolates, then asks the model only near
/// points where the interpolation before was found wanting.
class Mapper {
 public:
  Mapper(const Model& model, const WaterMap& water, std::optional<double> time_s)
      : model_(model), water_(water), time_s_(time_s), summary_(model.summary()) {
    const std::vector<Lattice> lattices = lattices_for(water, summary_);
    const Lattice& coarsest = lattices.back();
    for (std::vector<float>& layer : layers_) layer.resize(coarsest.ground.size());
    std::vector<std::size_t> inexact = near_water(coarsest);
    correct(coarsest, inexact);
    for (std::size_t level = lattices.size() - 1; level > 0; --level) {
      const Lattice& fine = lattices[level - 1];
      for (std::vector<float>& layer : layers_) layer = interpolated(layer, lattices[level], fine);
      inexact = correct(fine, new_points_around(inexact, lattices[level], fine));
    }
    if (lattices.size() > 1) correct(lattices[0], in_fine_detail(lattices[0]));
    for (std::size_t layer = 0; layer < layers_.size(); ++layer) add_raster(lattices[0], layer);
  }

  std::vector<Raster> rasters;

 private:
  /// The points that interpolation on water can draw on.
  static std::vector<std::size_t> near_water(const Lattice& lattice) {
    const int reach = lattice.stride == 1 ? 0 : kPad - 1;
    std::vector<std::uint8_t> near(lattice.ground.size());
    for (std::size_t point = 0; point < near.size(); ++point) {
      if (lattice.ground[point] == kLand) continue;
      for (std::ptrdiff_t row = -reach; row <= reach; ++row) {
        std::fill_n(&near[point + row * lattice.columns - reach], 2 * reach + 1, 1);
      }
    }
    std::vector<std::size_t> points;
    for (std::size_t point = 0; point < near.size(); ++point) {
      if (near[point] != 0) points.push_back(point);
    }
    return points;
  }

  static std::vector<std::size_t> new_points_around(const std::vector<std::size_t>& inexact,
                                                    const Lattice& coarse, const Lattice& fine) {
    std::vector<std::size_t> points;
    std::vector<bool> taken(fine.ground.size());
    for (const std::size_t centre : inexact) {
      const int x = 2 * static_cast<int>(centre % coarse.columns) - kPad;
      const int y = 2 * static_cast<int>(centre / coarse.columns) - kPad;
      for (int row = std::max(0, y - 2); row <= std::min(fine.rows - 1, y + 2); ++row) {
        for (int column = std::max(0, x - 2); column <= std::min(fine.columns - 1, x + 2);
             ++column) {
          const std::size_t point = fine.index(column, row);
          if ((row | column) % 2 == 0 || taken[point] || !fine.borders(kWater, point)) continue;
          taken[point] = true;
          points.push_back(point);
        }
      }
    }
    return points;
  }

  /// The water cells with detail that a coarser lattice may have passed over.
  [[nodiscard]] std::vector<std::size_t> in_fine_detail(const Lattice& finest) const {
    const std::vector<Box> boxes = model_.fine_detail();
    std::vector<std::size_t> points;
    if (boxes.empty()) return points;
    for_each_water_cell(water_, finest, [&](std::size_t cell, std::size_t point) {
      const Point centre = water_.grid().centre(cell);
      const auto holds = [&](const Box& box) { return water::overlap(box, {centre, centre}); };
      if (std::ranges::any_of(boxes, holds)) points.push_back(point);
    });
    return points;
  }

  [[nodiscard]] Prediction ask(const Lattice& lattice, std::span<const std::size_t> points) const {
    const Point first = water_.grid().centre(0);
    const double step_m = water_.grid().cell_m * lattice.stride;
    std::vector<Point> positions;
    for (const std::size_t point : points) {
      positions.push_back({first.x + step_m * (static_cast<int>(point % lattice.columns) - kPad),
                           first.y - step_m * (static_cast<int>(point / lattice.columns) - kPad)});
    }
    const ModelInputs inputs{positions,
                             time_s_ ? std::span(&*time_s_, 1) : std::span<const double>()};
    return model_.predict(inputs);
  }

  /// Puts the model's own values at `points`, and returns those where that mattered.
  std::vector<std::size_t> correct(const Lattice& lattice, std::span<const std::size_t> points) {
    std::vector<std::vector<std::size_t>> by_batch((points.size() + kBatch - 1) / kBatch);
    parallel_for(by_batch.size(), 0, [&](std::size_t batch) {
      const auto rest = points.subspan(batch * kBatch);
      by_batch[batch] = correct_batch(lattice, rest.first(std::min(kBatch, rest.size())));
    });
    std::vector<std::size_t> inexact;
    for (const auto& some : by_batch) inexact.insert(inexact.end(), some.begin(), some.end());
    return inexact;
  }

  std::vector<std::size_t> correct_batch(const Lattice& lattice,
                                         std::span<const std::size_t> batch) {
    std::vector<std::size_t> inexact;
    const Prediction exact = ask(lattice, batch);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const auto mean = static_cast<float>((exact.mean[i] - summary_.offset) / summary_.scale);
      const auto sd = static_cast<float>(exact.sd[i] / summary_.scale);
      const float variance = std::exchange(layers_[1][batch[i]], sd * sd);
      const float error = std::max(std::abs(std::exchange(layers_[0][batch[i]], mean) - mean),
                                   std::abs(std::sqrt(std::max(variance, 0.0F)) - sd));
      const double strictness = lattice.borders(kLand, batch[i]) ? kShoreStrictness : 1;
      if (strictness * error * summary_.scale > summary_.negligible) inexact.push_back(batch[i]);
    }
    return inexact;
  }

  void add_raster(const Lattice& finest, std::size_t layer) {
    const Grid& grid = water_.grid();
    std::vector<float> values(grid.size(), std::numeric_limits<float>::quiet_NaN());
    const std::vector<float> standard = std::move(layers_[layer]);
    for_each_water_cell(water_, finest, [&](std::size_t cell, std::size_t point) {
      values[cell] = static_cast<float>(
          layer == 0 ? std::clamp(summary_.offset + summary_.scale * standard[point],
                                  summary_.lowest, summary_.highest)
                     : summary_.scale * std::sqrt(std::max(standard[point], 0.0F)));
    });
    rasters.push_back({layer == 0 ? "mean" : "sd", "", grid, std::move(values)});
  }

  const Model& model_;
  const WaterMap& water_;
  std::optional<double> time_s_;
  ModelSummary summary_;
  /// The standardised mean, then the variance, which is smoother than the deviation.
  std::array<std::vector<float>, 2> layers_;
};

}  // namespace

std::array<Raster, 2> predict_map(const Model& model, const WaterMap& water,
                                  std::optional<double> time_s) {
  Mapper mapper(model, water, time_s);
  return {std::move(mapper.rasters[0]), std::move(mapper.rasters[1])};
}

}  // namespace flotilla
