#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "app/findings/map_statistics.hpp"
#include "core/optimise/assignment.hpp"
#include "planners/parts/marching_squares.hpp"
#include "tests/support/process.hpp"

namespace flotilla {
namespace {

/// Minus the number of pairs, then their cost, so that less is better.
using Merit = std::pair<int, double>;

Merit brute_force(const CostTable& costs, std::size_t worker = 0, unsigned taken = 0) {
  if (worker == costs.size()) return {};
  Merit best = brute_force(costs, worker + 1, taken);
  for (std::size_t job = 0; job < costs[worker].size(); ++job) {
    if ((taken >> job & 1) != 0 || std::isinf(costs[worker][job])) continue;
    const Merit rest = brute_force(costs, worker + 1, taken | 1U << job);
    best = std::min(best, {rest.first - 1, rest.second + costs[worker][job]});
  }
  return best;
}

Merit merit_of(const Matching& matching, const CostTable& costs) {
  Merit merit;
  for (std::size_t worker = 0; worker < costs.size(); ++worker) {
    if (!matching[worker]) continue;
    EXPECT_EQ(std::ranges::count(matching, matching[worker]), 1);
    merit = {merit.first - 1, merit.second + costs[worker].at(*matching[worker])};
  }
  return merit;
}

TEST(Matching, HungarianMatchesBruteForce) {
  Rng rng(1);
  for (int trial = 0; trial < 500; ++trial) {
    CostTable costs(rng.below(7), std::vector<double>(rng.below(7)));
    const double forbidden = rng.uniform(-0.5, 0.8);
    const double parts = trial % 2 == 0 ? 2 : 1024;  // Halves make many ties.
    for (std::vector<double>& row : costs) {
      for (double& cost : row)
        cost = rng.chance(forbidden) ? HUGE_VAL : std::round(rng.normal() * parts) / parts;
    }
    const Merit best = brute_force(costs);
    ASSERT_EQ(merit_of(hungarian_matching(costs), costs), best) << trial;
    ASSERT_GE(merit_of(greedy_matching(costs), costs), best) << trial;
  }
}

TEST(Matching, GreedyTakesTheCheapestPairWhateverFollows) {
  const CostTable costs{{2, 1}, {9, 2}};
  EXPECT_EQ(greedy_matching(costs), (Matching{1, 0}));
  EXPECT_EQ(hungarian_matching(costs), (Matching{0, 1}));
}

TEST(MarchingSquares, DrawsACircleAnticlockwiseAndEndsItAtLand) {
  Raster cone{.grid = {{-50, 40}, 1, 100, 80}};
  for (std::size_t cell = 0; cell < cone.grid.size(); ++cell)
    cone.values.push_back(static_cast<float>(-length_m(cone.grid.centre(cell))));
  const std::vector<Path> lines = isolines_of(cone, -30);
  ASSERT_EQ(lines.size(), 1);
  EXPECT_TRUE(lines[0].front() == lines[0].back());
  EXPECT_NEAR(path_length_m(lines[0]), 60 * std::numbers::pi, 0.05);
  EXPECT_GT(cross(lines[0][0], lines[0][1]), 0);
  for (const Point place : lines[0]) EXPECT_NEAR(length_m(place), 30, 0.01);

  std::fill_n(cone.values.begin() + 4000, 100, NAN);  // A causeway from west to east.
  const std::vector<Path> arcs = isolines_of(cone, -30);
  ASSERT_EQ(arcs.size(), 2);
  EXPECT_NEAR(path_length_m(arcs[0]) + path_length_m(arcs[1]), 60 * std::numbers::pi - 4, 0.05);
}

TEST(MarchingSquares, SettlesASaddleByItsCentre) {
  const Raster saddle{.grid = {{-1, 1}, 1, 2, 2}, .values = {1, 0, 0, 1}};
  for (const double level : {0.25, 0.75}) {
    const std::vector<Path> lines = isolines_of(saddle, level);
    ASSERT_EQ(lines.size(), 2);
    for (const Path& line : lines) {
      const Point middle = between(line.front(), line.back(), 0.5);
      EXPECT_EQ(middle.x * middle.y > 0, level < 0.5);  // The low corners are cut off.
    }
  }
}

TEST(Findings, ScoresOnlyThePlacesTrulyPastTheLevel) {
  const std::vector<double> truth{0, 0, 2, 3, 4};
  const std::vector<double> mapped{0, 5, 0, 3, 5};
  const findings::LevelScore above = findings::score_past({1}, truth, mapped);
  EXPECT_DOUBLE_EQ(above.mse, 5.0 / 3);
  EXPECT_DOUBLE_EQ(above.f1, 2.0 / 3);
  EXPECT_DOUBLE_EQ(findings::score_past({1, true}, truth, mapped).mse, 12.5);
  EXPECT_TRUE(std::isnan(findings::score_past({9}, truth, mapped).mse));
}

/// Its error is one number everywhere, so the area's distribution is known exactly.
class SharedError final : public Model {
 public:
  [[nodiscard]] std::vector<double> covariance(const ModelInputs& a,
                                               const ModelInputs& b) const override {
    std::vector<double> ones(a.positions.size() * b.positions.size(), 1);
    return ones;
  }
  [[nodiscard]] Prediction predict(const ModelInputs& /*sites*/) const override { return {}; }
  [[nodiscard]] std::vector<double> predict_mean(const ModelInputs& /*sites*/) const override {
    return {};
  }
  [[nodiscard]] std::shared_ptr<const Model> conditioned_on(
      const ModelInputs& /*sites*/) const override {
    return {};
  }
  [[nodiscard]] std::unique_ptr<const VarianceForecast> forecast(
      const ModelInputs& /*targets*/, std::span<const double> /*weights*/) const override {
    return {};
  }
  [[nodiscard]] ModelSummary summary() const override { return {}; }
};

TEST(Findings, AnErrorThatAllCellsShareWidensTheAreaButCannotMoveThePeak) {
  const Grid grid{{0, 0}, 1, 1000, 1};
  std::array<Raster, 2> bands{{{.grid = grid}, {.grid = grid}}};
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    bands[0].values.push_back(static_cast<float>(grid.centre(cell).x));
    bands[1].values.push_back(50);
  }
  const SharedError model;
  const findings::Extent extent = findings::extent_past({model, bands}, {700});
  EXPECT_NEAR(extent.share, 0.3, 1e-3);
  EXPECT_NEAR(extent.low, 0.3 - 1.96 * 0.05, 0.02);
  EXPECT_NEAR(extent.high, 0.3 + 1.96 * 0.05, 0.02);
  const findings::BestPlace lowest = findings::best_place_on({model, bands}, true);
  EXPECT_EQ(lowest.position.x, 0.5);
  EXPECT_LE(lowest.radius_m, 1);
}

TEST(Missions, FindTheBoundaryAndThePeakOfAKnownField) {
  const test::Outcome outcome =
      test::run({test::python(), "-B", test::source_dir() / "tests/seek/check_missions.py",
                 test::program("flotilla")});
  EXPECT_EQ(outcome.status, 0) << outcome.output;
}

TEST(Missions, ThePapersFormRefusesOurCost) {
  const test::TempDir dir;
  const test::Outcome outcome =
      test::run_flotilla({"run", "--planner", "isolines", "--set", "planner.form=paper", "--set",
                          "planner.cost=error", "--out", dir / "out"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.output, testing::HasSubstr("planner.cost"));
}

}  // namespace
}  // namespace flotilla
