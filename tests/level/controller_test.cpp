#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "core/level/training.hpp"
#include "messages/mission/networks_file.hpp"

namespace flotilla::level {
namespace {

using testing::HasSubstr;

Settings settings_for(double level, const OptionValues& given = {}) {
  return settings_from(Options::check("", controller_options(), given).value(), level, 1e6);
}

/// A bowl three times as long as it is wide, whose contour at 1 turns sharply at its ends.
TestField oval(double noise_sd) {
  return {[](Point place) { return std::pow(place.x / 300, 2) + std::pow(place.y / 100, 2); },
          [](Point) { return true; }, noise_sd};
}

double mean_squared_error(const TestField& field, const Rollout& run, double level) {
  double sum = 0;
  for (const RolloutStep& step : run) sum += std::pow(field.value(step.centre) - level, 2);
  return sum / static_cast<double>(run.size());
}

std::vector<double> drawn(std::size_t count, Rng& rng) {
  std::vector<double> numbers(count);
  for (double& number : numbers) number = rng.uniform(-1, 1);
  return numbers;
}

/// Checks every `step`th weight of a network under the covariance network's own loss.
void expect_gradient_matches(Lstm net, std::size_t step) {
  constexpr std::size_t kSequences = 3;
  Rng rng(3);
  net.weights = drawn(net.weight_count(), rng);
  for (double& weight : net.weights) weight *= 2 / std::sqrt(net.units);
  const std::vector<double> batch = drawn(kSequences * net.inputs * net.steps, rng);
  const Lstm::Loss loss = [](std::span<const double> outputs, std::span<double> slopes) {
    double sum = 0;
    for (std::size_t i = 0; i < kSequences; ++i)
      sum += covariance_loss(outputs.subspan(6 * i), {0.5, -1, 2}, slopes.subspan(6 * i));
    return sum;
  };
  std::vector<double> gradient(net.weights.size());
  net.differentiate(batch, loss, gradient);

  std::vector<double> unused(6 * kSequences);
  for (std::size_t i = 0; i < gradient.size(); i += step) {
    constexpr double kNudge = 1e-5;
    const double weight = net.weights[i];
    const auto loss_at = [&](double nudged) {
      net.weights[i] = nudged;
      return loss(net.run(batch), unused);
    };
    const double slope = (loss_at(weight + kNudge) - loss_at(weight - kNudge)) / (2 * kNudge);
    net.weights[i] = weight;
    ASSERT_NEAR(gradient[i], slope, 1e-8 + 1e-6 * std::abs(slope)) << "weight " << i;
  }
}

TEST(Lstm, GradientsMatchFiniteDifferences) {
  expect_gradient_matches({.inputs = 3, .steps = 4, .units = 5, .outputs = 6}, 1);
  expect_gradient_matches(Networks().covariance, 101);
}

TEST(Lstm, OneUnitFollowsTheTextbookEquations) {
  const std::vector<double> weights = {0.1, -0.2, 0.3,  0.4, 0.5, 0.6, -0.7,
                                       0.8, 0.9,  -1.0, 1.1, 1.2, 0.3, 2.0};
  const std::vector<double> inputs = {0.5, -1.5, 2};
  double cell = 0;
  double hidden = 0;
  for (const double input : inputs) {
    const auto sum = [&](int gate) {
      return weights[gate] + weights[4 + gate] * input + weights[8 + gate] * hidden;
    };
    const auto opening = [&](int gate) { return 1 / (1 + std::exp(-sum(gate))); };
    cell = opening(1) * cell + opening(0) * std::tanh(sum(3));
    hidden = opening(2) * std::tanh(cell);
  }
  EXPECT_NEAR((Lstm{1, 3, 1, 1, weights}).run(inputs)[0], 0.3 + 2 * hidden, 1e-12);
}

TEST(Filter, OneUpdateFromIgnoranceIsLeastSquares) {
  // For a square of readings, the mean and two differences.
  Filter filter(5, 0.1, 10);
  const std::vector<Reading> square = {
      {5.1, {10, 0}}, {4.9, {-10, 0}}, {5.25, {0, 10}}, {4.85, {0, -10}}};
  filter.update(square);
  EXPECT_NEAR(filter.state().value, (5 + 5.1 + 4.9 + 5.25 + 4.85) / 5, 1e-6);
  EXPECT_NEAR(filter.state().gradient.x, 0.01, 1e-6);
  EXPECT_NEAR(filter.state().gradient.y, 0.02, 1e-6);
  EXPECT_NEAR(filter.covariance()[4], 0.1 * 0.1 / 200, 1e-8);
}

RC_GTEST_PROP(Filter, ItsCovarianceStaysPositiveDefinite, (std::uint64_t seed)) {
  Rng rng(seed);
  Filter filter(0, 0.02, 10);
  for (int step = 0; step < 30; ++step) {
    std::vector<double> outputs = drawn(6, rng);
    for (double& output : outputs) output *= 3;
    filter.predict({10 * rng.normal(), 10 * rng.normal()},
                   {{0, 0.1 * rng.normal(), rng.normal()}, cholesky_factor(outputs)});
    const Reading reading{rng.normal()};
    filter.update({&reading, 1});
    const auto& p = filter.covariance();
    const double minor = p[0] * p[4] - p[1] * p[3];
    RC_ASSERT(p[0] > 0 && minor > 0);
    RC_ASSERT(
        p[8] * minor - p[7] * (p[0] * p[5] - p[2] * p[3]) + p[6] * (p[1] * p[5] - p[2] * p[4]) > 0);
  }
}

TEST(Tracker, AnyTeamFindsTheContourAndFollowsItEitherWay) {
  for (const std::size_t robots : {1, 2, 3, 7}) {
    for (const std::string uphill : {"left", "right"}) {
      Rng rng(robots);
      const TestField field = oval(0.01);
      const level::Rollout run =
          roll_out(field, settings_for(4, {{"uphill", uphill}}), {}, {0, 330}, robots, 600, rng);
      ASSERT_EQ(run.size(), 600) << robots;
      EXPECT_LT(mean_squared_error(field, {run.begin() + 10, run.end()}, 4), 0.003) << robots;
      EXPECT_EQ(cross(run[50].centre, run[51].centre) > 0, uphill == "right");
    }
  }
}

TEST(Tracker, CopesWithASensorThatRoundsAndHasNoNoise) {
  Rng rng(1);
  TestField field = oval(0);
  field.value = [](Point place) { return std::round(100 * oval(0).value(place)) / 100; };
  const level::Rollout run = roll_out(field, settings_for(4), {}, {100, 180}, 1, 600, rng);
  ASSERT_EQ(run.size(), 600);
  EXPECT_LT(mean_squared_error(field, {run.begin() + 10, run.end()}, 4), 0.003);
}

TEST(Tracker, AHeapOfBoatsTakesUpItsFormation) {
  Tracker tracker(settings_for(0, {{"radius_m", "20"}}));
  Path places(3);
  std::vector<Point> moves(3);
  for (int step = 0; step < 40; ++step) {
    const Point centre = (places[0] + places[1] + places[2]) * (1.0 / 3);
    std::vector<Reading> team(3);
    for (std::size_t i = 0; i < 3; ++i) team[i] = {places[i].x, places[i] - centre, moves[i]};
    moves = tracker.step(team);
    for (std::size_t i = 0; i < 3; ++i) places[i] = places[i] + moves[i];
  }
  for (std::size_t i = 0; i < 3; ++i)
    EXPECT_NEAR(distance_m(places[i], places[(i + 1) % 3]), 20 * std::sqrt(3), 0.01);
}

TEST(Tracker, GivesUpWhereThereIsNoContour) {
  for (const double noise_sd : {0.0, 0.1}) {
    Rng rng(1);
    const TestField flat{[](Point) { return 1.0; }, [](Point) { return true; }, noise_sd};
    EXPECT_THAT(roll_out(flat, settings_for(5), {}, {}, 1, 100, rng), testing::IsEmpty());
  }
}

const Networks& oval_networks() {
  static const Networks kNetworks = [] {
    Rng rng(1);
    const Path places = {{0, 0}, {400, 0}, {0, 400}, {-400, -100}, {100, -400}};
    const auto runs = collect_runs(oval(0.01), settings_for(1), places, 3000, rng).value();
    return train(runs, settings_for(1), 8, rng).value().networks;
  }();
  return kNetworks;
}

double error_with(const TestField& field, double level, const std::string& filter) {
  Rng rng(2);
  const level::Rollout run = roll_out(field, settings_for(level, {{"filter", filter}}),
                                      std::make_shared<Networks>(oval_networks()),
                                      {0, 100 * std::sqrt(level)}, 3, 400, rng);
  EXPECT_EQ(run.size(), 400);
  return mean_squared_error(field, run, level);
}

TEST(Networks, HelpOnTheirOwnContourAndDoLittleHarmOnAnother) {
  EXPECT_LT(error_with(oval(0.01), 1, "lstm"), 0.8 * error_with(oval(0.01), 1, "kalman"));
  TestField hill = oval(0.01);
  hill.value = [](Point place) { return 8 - dot(place, place) / 1e4; };
  EXPECT_LT(error_with(hill, 4, "lstm"), 3 * error_with(hill, 4, "kalman"));
}

Networks untrained() {
  Networks networks{6, 10, 0.04, {0.1, 0.2, 0.3}};
  Rng rng(1);
  networks.state.randomise(rng);
  networks.covariance.randomise(rng);
  return networks;
}

TEST(NetworksFile, ReadsBackWhatWasWrittenAndNamesWhatIsWrong) {
  Networks networks = untrained();
  std::string bytes = write_networks(networks);
  EXPECT_EQ(write_networks(parse_networks(bytes).value()), bytes);
  EXPECT_THAT(parse_networks("").error().message, HasSubstr("not a file of networks"));
  bytes[bytes.find("networks") + 9] = 2;
  EXPECT_THAT(parse_networks(bytes).error().message, HasSubstr("version 2"));
  networks.state.weights[7] = NAN;
  EXPECT_THAT(parse_networks(write_networks(networks)).error().message, HasSubstr("finite"));
  networks.state.weights.resize(5);
  EXPECT_THAT(parse_networks(write_networks(networks)).error().message, HasSubstr("has 5 weights"));
}

RC_GTEST_PROP(NetworksFile, AnyCutOrFlippedBitIsRefused, (std::uint64_t seed)) {
  static const std::string kBytes = write_networks(untrained());
  Rng rng(seed);
  const std::size_t at = rng.below(rng.chance(0.5) ? 40 : kBytes.size());
  std::string bytes = kBytes;
  bytes[at] = static_cast<char>(bytes[at] ^ 1 << rng.below(8));
  RC_ASSERT(!parse_networks(bytes));
  RC_ASSERT(!parse_networks(std::string_view(kBytes).substr(0, at)));
}

}  // namespace
}  // namespace flotilla::level
