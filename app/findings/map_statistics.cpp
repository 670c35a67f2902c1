#include "app/findings/map_statistics.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/point_index.hpp"
#include "core/quantile.hpp"

namespace flotilla::findings {
namespace {

using Cells = std::vector<std::size_t>;

constexpr std::size_t kDraws = 400;
/// The field is drawn jointly at this many cells.
constexpr std::size_t kMostAnchors = 300;
/// A cell is taken never to stray further than this from its mean, in deviations.
constexpr double kSureZ = 4;

/// At most `count` of the cells. They are drawn, because a stride would fall in with the rows.
Cells thinned(Cells cells, std::size_t count, Rng& rng) {
  count = std::min(count, cells.size());
  for (std::size_t i = 0; i < count; ++i)
    std::swap(cells[i], cells[i + rng.below(cells.size() - i)]);
  cells.resize(count);
  return cells;
}

Path centres(const PosteriorMap& map, const Cells& cells) {
  Path places;
  for (const std::size_t cell : cells) places.push_back(map.bands[0].grid.centre(cell));
  return places;
}

/// Joint draws of the map's error at `places`, each in units of its own deviation.
std::vector<std::vector<double>> draw_errors(const PosteriorMap& map, const Path& places,
                                             Rng& rng) {
  constexpr double kJitter = 1e-6;
  const ModelInputs sites{places, {&map.time_s, 1}};
  const auto count = std::ssize(places);
  const std::vector<double> entries = map.model.covariance(sites, sites);
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Map(entries.data(), count, count);
  covariance.diagonal() *= 1 + kJitter;
  const Eigen::LDLT<Eigen::MatrixXd> factors(covariance);
  const Eigen::MatrixXd lower = factors.matrixL();
  std::vector<std::vector<double>> draws(kDraws, std::vector<double>(places.size()));
  Eigen::VectorXd error(count);
  for (std::vector<double>& draw : draws) {
    error.setZero();
    for (Eigen::Index i = 0; i < count; ++i)
      error += lower.col(i) * (rng.normal() * std::sqrt(std::max(factors.vectorD()[i], 0.0)));
    error = factors.transpositionsP().transpose() * error;
    for (Eigen::Index i = 0; i < count; ++i)
      draw[i] = covariance(i, i) > 0 ? error[i] / std::sqrt(covariance(i, i)) : 0;
  }
  return draws;
}

/// For each draw, the share of `cells` past the level. A cell errs as its nearest anchor does.
std::vector<double> drawn_shares(const PosteriorMap& map, Level level, Cells cells) {
  constexpr std::size_t kMostCells = 20'000;
  Rng rng(1);
  cells = thinned(std::move(cells), kMostCells, rng);
  const Path anchors = centres(map, thinned(cells, kMostAnchors, rng));
  const PointIndex index(anchors);
  const auto draws = draw_errors(map, anchors, rng);
  std::vector<double> shares(kDraws);
  for (const std::size_t cell : cells) {
    const std::size_t anchor = index.nearest(map.bands[0].grid.centre(cell)).index;
    for (std::size_t i = 0; i < kDraws; ++i) {
      const double value = map.bands[0].values[cell] + map.bands[1].values[cell] * draws[i][anchor];
      shares[i] += level.excess(value) > 0 ? 1 / static_cast<double>(cells.size()) : 0;
    }
  }
  return shares;
}

}  // namespace

Raster probability_map(const PosteriorMap& map, Level level) {
  Raster raster = map.bands[0];
  raster.name = fmt::format("probability {} {:g}", level.below ? "below" : "above", level.value);
  raster.unit.clear();
  for (std::size_t cell = 0; cell < raster.values.size(); ++cell) {
    float& value = raster.values[cell];
    if (!std::isnan(value))
      value = static_cast<float>(level.probability(value, map.bands[1].values[cell]));
  }
  return raster;
}

Extent extent_past(const PosteriorMap& map, Level level) {
  double water = 0;
  double mapped = 0;
  double sure = 0;
  Cells uncertain;
  for (std::size_t cell = 0; cell < map.bands[0].values.size(); ++cell) {
    const double mean = map.bands[0].values[cell];
    const double sd = map.bands[1].values[cell];
    if (std::isnan(mean)) continue;
    ++water;
    if (level.excess(mean) > 0) ++mapped;
    if (level.excess(mean) >= kSureZ * sd) ++sure;
    if (std::abs(level.excess(mean)) < kSureZ * sd) uncertain.push_back(cell);
  }
  if (uncertain.empty()) return {sure / water, sure / water, sure / water};
  const std::vector<double> shares = drawn_shares(map, level, uncertain);
  const auto bound = [&](double share) {
    return sure + quantile(shares, share) * static_cast<double>(uncertain.size());
  };
  return {mapped / water, std::min(bound(0.025), mapped) / water,
          std::max(bound(0.975), mapped) / water};
}

BestPlace best_place_on(const PosteriorMap& map, bool minimum) {
  const auto& [means, sds] = map.bands;
  const auto height = [&](std::size_t cell, double z) {  // NaN on land.
    return (minimum ? -1 : 1) * means.values[cell] + z * sds.values[cell];
  };
  std::size_t best = 0;
  for (std::size_t cell = 0; cell < means.values.size(); ++cell) {
    if (std::isnan(height(best, 0)) || height(cell, 0) > height(best, 0)) best = cell;
  }
  Cells contenders;
  for (std::size_t cell = 0; cell < means.values.size(); ++cell) {
    if (height(cell, kSureZ / 2) > height(best, -kSureZ / 2)) contenders.push_back(cell);
  }
  Rng rng(1);
  contenders = thinned(std::move(contenders), kMostAnchors, rng);
  contenders.push_back(best);
  const Path places = centres(map, contenders);
  std::vector<double> misses_m;
  for (const std::vector<double>& draw : draw_errors(map, places, rng)) {
    std::size_t top = 0;
    for (std::size_t i = 1; i < contenders.size(); ++i) {
      if (height(contenders[i], draw[i]) > height(contenders[top], draw[top])) top = i;
    }
    misses_m.push_back(distance_m(places[top], places.back()));
  }
  return {places.back(), means.values[best], sds.values[best],
          std::max(quantile(misses_m, 0.95), means.grid.cell_m)};
}

LevelScore score_past(Level level, std::span<const double> truth, std::span<const double> mapped) {
  double truly = 0;
  double claimed = 0;
  double both = 0;
  double squared_error = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const double claims = level.excess(mapped[i]) > 0 ? 1 : 0;
    claimed += claims;
    if (level.excess(truth[i]) <= 0) continue;
    ++truly;
    both += claims;
    squared_error += (mapped[i] - truth[i]) * (mapped[i] - truth[i]);
  }
  return {squared_error / truly, 2 * both / (truly + claimed)};
}

}  // namespace flotilla::findings
