#include "core/model/gp/process.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <numbers>
#include <sstream>

#include "core/model/gp/likelihood.hpp"
#include "core/model/gp/warp.hpp"
#include "core/model/inputs/shoreline.hpp"
#include "core/optimise/minimise.hpp"
#include "core/rng.hpp"
#include "core/water/water_map.hpp"
#include "tests/support/process.hpp"

namespace flotilla::gp {
namespace {

constexpr std::array kFamilies{Family::kSquaredExponential, Family::kMatern12, Family::kMatern32,
                               Family::kMatern52, Family::kRationalQuadratic};

Readings random_readings(Index count, Rng rng) {
  Readings readings{Matrix(2, count), Row(count)};
  for (Index i = 0; i < count; ++i) {
    const double x = readings.inputs(0, i) = rng.uniform();
    const double y = readings.inputs(1, i) = rng.uniform();
    readings.values[i] = std::sin(5 * x) * y + 0.1 * rng.normal();
  }
  return readings;
}

std::string as_table(const Readings& readings, bool with_values) {
  std::string text;
  for (Index i = 0; i < readings.size(); ++i) {
    text += fmt::format("{} {} ", readings.inputs(0, i), readings.inputs(1, i));
    text += with_values ? fmt::format("{}\n", readings.values[i]) : "\n";
  }
  return text;
}

Kernel reference_kernel(Family family) {
  return {{{family, 1.5, 0.7, {1 / 0.09, 1 / 0.09}}}, 0.01, 0.2};
}

void expect_agreement(const Readings& readings, const Matrix& queries, const std::string& output) {
  std::istringstream reference(output);
  const auto next = [&] {
    double value = NAN;
    return reference >> value ? value : NAN;
  };
  for (const Family family : kFamilies) {
    const Kernel kernel = reference_kernel(family);
    KernelGradient gradient = zero_gradient(kernel);
    EXPECT_NEAR(Likelihood(readings)(kernel, gradient), next(), 1e-8);
    std::vector<double> means(queries.cols());
    std::vector<double> variances(queries.cols());
    Process(kernel, readings).predict(queries, means.data(), variances.data());
    for (Index i = 0; i < queries.cols(); ++i) {
      EXPECT_NEAR(means[i], next(), 1e-8);
      EXPECT_NEAR(std::sqrt(variances[i]), next(), 1e-8);
    }
  }
}

TEST(Process, MatchesScikitLearnWithEveryKernelOnEveryInstructionSet) {
  const Readings readings = random_readings(83, Rng(1));
  const Readings queries = random_readings(47, Rng(2));
  const test::TempDir dir;
  const test::Outcome reference =
      test::run({test::python(), test::source_dir() / "tests/model/scikit_reference.py",
                 dir.write("readings", as_table(readings, true)),
                 dir.write("queries", as_table(queries, false))});
  ASSERT_EQ(reference.status, 0) << reference.output;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_agreement(readings, queries.inputs, reference.output);
  }
  hwy::SetSupportedTargetsForTest(0);
}

std::vector<double*> numbers_of(Kernel& kernel) {
  std::vector<double*> numbers{&kernel.noise_variance};
  for (Term& term : kernel.terms) {
    numbers.insert(numbers.end(),
                   {&term.variance, &term.shape, &term.weights[0], &term.weights[1]});
  }
  return numbers;
}

TEST(Likelihood, GradientMatchesFiniteDifferences) {
  constexpr double kStep = 1e-5;
  Readings readings = random_readings(37, Rng(3));
  readings.inputs.col(1) = readings.inputs.col(0);
  Likelihood likelihood(readings);
  for (const Family family : kFamilies) {
    Kernel kernel = reference_kernel(family);
    kernel.terms.push_back({Family::kMatern32, 0.1, 1, {40, 3}});
    KernelGradient gradient = zero_gradient(kernel);
    likelihood(kernel, gradient);
    for (std::size_t i = 0; i < numbers_of(kernel).size(); ++i) {
      const auto moved = [&](double step) {
        Kernel other = kernel;
        *numbers_of(other)[i] *= std::exp(step);
        KernelGradient ignored = zero_gradient(other);
        return likelihood(other, ignored);
      };
      EXPECT_NEAR(*numbers_of(gradient)[i], (moved(kStep) - moved(-kStep)) / (2 * kStep), 1e-5)
          << i;
    }
  }
}

TEST(Warp, InvertsAndHasTheSlopesOfFiniteDifferences) {
  constexpr double kStep = 1e-6;
  const Row values = random_readings(20, Rng(4)).values;
  const Row beyond = 3 * values;
  for (const auto& [low_bend, high_bend] : {std::pair{0.0, 3.0}, {0, 0}, {0.5, 0}, {4, 2}}) {
    const Warp warp(low_bend, high_bend, values);
    EXPECT_NEAR(warp(values).mean(), 0, 1e-12);
    EXPECT_NEAR(warp(values).squaredNorm(), 20, 1e-9);
    const Row warped = warp(beyond);
    const Row slopes = (warp(beyond.array() + kStep) - warp(beyond.array() - kStep)) / (2 * kStep);
    EXPECT_NEAR(warp.log_jacobian(beyond), slopes.array().log().sum(), 1e-5);
    for (Index i = 0; i < beyond.size(); ++i) {
      EXPECT_NEAR(warp.inverse(warped[i]), beyond[i], 1e-10);
      EXPECT_NEAR(warp.inverse_slope(warped[i]) * slopes[i], 1, 1e-6);
    }
  }
}

TEST(Shoreline, FollowsTheExactSagOfARoundMembrane) {
  Path rim;
  while (rim.size() < 360) rim.push_back(unit_vector(rim.size() * std::numbers::pi / 180) * 1000);
  const Shoreline shoreline(*WaterMap::build({.water = {{rim}}}));
  for (const double radius : {0.0, 0.4, 0.8, 0.9, 1.1}) {
    const double sag_over_mean = std::max(2 * (1 - radius * radius), 0.0);
    EXPECT_NEAR(shoreline.offshore(unit_vector(7 * radius) * (1000 * radius)),
                0.6 * std::log1p(std::sqrt(sag_over_mean) / 0.1), 0.02);
  }
}

double rosenbrock(std::span<const double> x, std::span<double> gradient) {
  const double valley = x[1] - x[0] * x[0];
  gradient[0] = -400 * valley * x[0] - 2 * (1 - x[0]);
  gradient[1] = 200 * valley;
  return 100 * valley * valley + (1 - x[0]) * (1 - x[0]);
}

TEST(Minimise, FollowsRosenbrocksValleyAndRestartsWarm) {
  const MinimiseOptions options{.tolerance = 1e-12};
  Minimum minimum = minimise(rosenbrock, {.x = {-1.2, 1}}, options);
  EXPECT_NEAR(minimum.x[0], 1, 1e-4);
  EXPECT_NEAR(minimum.x[1], 1, 1e-4);
  minimum.x[0] += 0.002;
  const Minimum again = minimise(rosenbrock, minimum, options);
  EXPECT_LT(again.value, 1e-9);
  EXPECT_LT(again.evaluations, 10);
}

TEST(Minimise, StopsAtABoundAndWithinItsBudget) {
  const Minimum bounded =
      minimise(rosenbrock, {.x = {-1.2, 1}}, {.upper = {0.5, 2}, .tolerance = 1e-12});
  EXPECT_EQ(bounded.x[0], 0.5);
  EXPECT_NEAR(bounded.x[1], 0.25, 1e-4);
  EXPECT_EQ(minimise(rosenbrock, {.x = {-1.2, 1}}, {.max_evaluations = 7}).evaluations, 7);
}

}  // namespace
}  // namespace flotilla::gp
