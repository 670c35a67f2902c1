#include "core/level/training.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace flotilla::level {
namespace {

using Triple = std::array<double, 3>;

constexpr std::size_t kReach = Networks::kSmoothedSteps / 2;
constexpr std::size_t kBatch = 32;

struct Example {
  std::array<State, Networks::kWindow> window;
  Triple target;
  double log_slope;
};

/// A place on the contour between one below it and one above it.
Point crossing(const TestField& field, double level, Point below, Point above) {
  constexpr int kHalvings = 20;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const Point middle = between(below, above, 0.5);
    (field.value(middle) < level ? below : above) = middle;
  }
  return below;
}

void add_examples(const Rollout& run, double step_m, std::vector<Example>& examples) {
  for (std::size_t last = Networks::kWindow - 1; last + kReach + 1 < run.size(); ++last) {
    Example example{};
    for (std::size_t i = 0; i < Networks::kWindow; ++i)
      example.window[i] = run[last + 1 - Networks::kWindow + i].state;
    double along = 0;
    for (std::size_t from = last - kReach; from <= last + kReach; ++from) {
      const Point moved = run[from + 1].centre - run[from].centre;
      const Triple change = change_between(run[from].state, run[from + 1].state, moved, step_m);
      for (std::size_t i = 0; i < 3; ++i) example.target[i] += change[i];
      along += steps_along(run[from].state, moved, step_m);
    }
    for (double& part : example.target) part /= along;
    if (std::ranges::all_of(example.target, [](double part) { return std::isfinite(part); }))
      examples.push_back(example);
  }
}

/// Sets the networks' scales from the examples, and puts their targets in those units.
void standardise(std::vector<Example>& examples, Networks& networks) {
  constexpr double kLeastScale = 1e-3;
  const auto count = static_cast<double>(examples.size());
  Triple squares = {};
  for (const Example& example : examples) {
    networks.slope += length_m(example.window.back().gradient) / count;
    for (std::size_t i = 0; i < 3; ++i) squares[i] += std::pow(example.target[i], 2) / count;
  }
  for (Example& example : examples)
    example.log_slope = std::log(length_m(example.window.back().gradient) / networks.slope);
  for (std::size_t i = 0; i < 3; ++i) {
    networks.change_scale[i] = std::max(std::sqrt(squares[i]), kLeastScale);
    for (Example& example : examples) example.target[i] /= networks.change_scale[i];
  }
}

/// One boat knows the gradient less well than four do, and its errors last from step to step.
std::vector<double> noisy_batch(const Networks& networks, std::span<const Example> examples,
                                Rng& rng) {
  constexpr double kLengthError = 0.3;
  constexpr double kTurnErrorRad = 0.03;
  std::vector<double> batch;
  for (Example example : examples) {
    const double stretch = std::exp(kLengthError * rng.normal());
    for (State& state : example.window) {
      state.gradient = unit_vector(angle_rad(state.gradient) + kTurnErrorRad * rng.normal()) *
                       (stretch * length_m(state.gradient));
    }
    networks.encode(example.window, batch);
  }
  return batch;
}

/// The loss of one example, and its derivative by the outputs.
using ExampleLoss = double (*)(std::span<const double>, const Example&, std::span<double>);

double state_loss(std::span<const double> outputs, const Example& example,
                  std::span<double> slopes) {
  double loss = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    slopes[i] = outputs[i] - (i < example.target.size() ? example.target[i] : example.log_slope);
    loss += slopes[i] * slopes[i] / 2;
  }
  return loss;
}

double error_loss(std::span<const double> outputs, const Example& example,
                  std::span<double> slopes) {
  return covariance_loss(outputs, example.target, slopes);
}

/// Adam (Kingma and Ba, 2015), with a rate that falls to nothing along a cosine.
class Adam {
 public:
  Adam(std::size_t weights, std::size_t updates)
      : mean_(weights), square_(weights), updates_(static_cast<double>(updates)) {}

  void descend(std::span<double> weights, std::span<const double> gradient) {
    constexpr double kRate = 0.005;
    constexpr double kMeanKept = 0.9;
    constexpr double kSquareKept = 0.99;
    const double fall = (1 + std::cos(std::numbers::pi * done_++ / updates_)) / 2;
    const double rate = kRate * fall * std::sqrt(1 - std::pow(kSquareKept, done_)) /
                        (1 - std::pow(kMeanKept, done_));
    for (std::size_t i = 0; i < weights.size(); ++i) {
      mean_[i] += (1 - kMeanKept) * (gradient[i] - mean_[i]);
      square_[i] += (1 - kSquareKept) * (gradient[i] * gradient[i] - square_[i]);
      weights[i] -= rate * mean_[i] / (std::sqrt(square_[i]) + 1e-8);
    }
  }

 private:
  std::vector<double> mean_;
  std::vector<double> square_;
  double updates_;
  double done_ = 0;
};

void shuffle(std::span<Example> examples, Rng& rng) {
  for (std::size_t i = examples.size(); i > 1; --i)
    std::swap(examples[i - 1], examples[rng.below(i)]);
}

void fit(Lstm& net, const Networks& networks, std::span<Example> examples, ExampleLoss example_loss,
         int epochs, Rng& rng) {
  net.randomise(rng);
  const auto width = static_cast<std::size_t>(net.outputs);
  std::vector<double> gradient(net.weights.size());
  Adam adam(gradient.size(), epochs * (examples.size() / kBatch));
  for (int epoch = 0; epoch < epochs; ++epoch) {
    shuffle(examples, rng);
    for (std::size_t first = 0; first + kBatch <= examples.size(); first += kBatch) {
      const std::span<const Example> batch = examples.subspan(first, kBatch);
      const auto loss = [&](std::span<const double> outputs, std::span<double> slopes) {
        double sum = 0;
        for (std::size_t i = 0; i < kBatch; ++i) {
          sum += example_loss(outputs.subspan(i * width, width), batch[i],
                              slopes.subspan(i * width, width));
        }
        return sum;
      };
      net.differentiate(noisy_batch(networks, batch, rng), loss, gradient);
      adam.descend(net.weights, gradient);
    }
  }
}

/// Leaves in each target what the state network fails to predict.
void subtract_predictions(const Networks& networks, std::span<Example> examples, Rng& rng) {
  for (std::size_t first = 0; first < examples.size(); first += kBatch) {
    const auto batch = examples.subspan(first, std::min(kBatch, examples.size() - first));
    const std::vector<double> outputs = networks.state.run(noisy_batch(networks, batch, rng));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      for (std::size_t part = 0; part < 3; ++part)
        batch[i].target[part] -= outputs[i * networks.state.outputs + part];
    }
  }
}

double rms_turn_rad(const Networks& networks, std::span<const Example> examples) {
  double sum = 0;
  for (const Example& example : examples) sum += example.target[2] * example.target[2];
  return std::sqrt(sum / static_cast<double>(examples.size())) * networks.change_scale[2];
}

}  // namespace

Result<std::vector<Rollout>> collect_runs(const TestField& field, Settings settings,
                                          std::span<const Point> places, std::size_t points,
                                          Rng& rng) {
  constexpr std::size_t kRobots = 4;
  constexpr std::size_t kLongestRun = 250;
  constexpr int kMostFailedStarts = 200;
  std::array<Path, 2> sides;
  for (const Point place : places)
    sides[field.value(place) < settings.level ? 0 : 1].push_back(place);
  if (sides[0].empty() || sides[1].empty()) {
    return invalid("the field is everywhere {} {:g}, so it has no contour to learn",
                   sides[0].empty() ? "above" : "below", settings.level);
  }
  settings.swing = 0;
  std::vector<Rollout> runs;
  for (int failed_starts = 0; points > 0;) {
    const Point below = sides[0][rng.below(sides[0].size())];
    const Point start =
        crossing(field, settings.level, below, sides[1][rng.below(sides[1].size())]);
    settings.uphill_on_left = runs.size() % 2 == 1;
    Rollout run = roll_out(field, settings, {}, start, kRobots, std::min(points, kLongestRun), rng);
    failed_starts = run.empty() ? failed_starts + 1 : 0;
    if (failed_starts == kMostFailedStarts) {
      return invalid("the contour at {:g} leaves no room for four boats in navigable water",
                     settings.level);
    }
    points -= run.size();
    if (!run.empty()) runs.push_back(std::move(run));
  }
  return runs;
}

Result<Trained> train(std::span<const Rollout> runs, const Settings& settings, int epochs,
                      Rng& rng) {
  std::vector<Example> examples;
  for (const Rollout& run : runs) add_examples(run, settings.step_m, examples);
  if (examples.size() < 4 * kBatch) {
    return invalid("the contour is too short to learn in steps of {:g} m; use a shorter step_m",
                   settings.step_m);
  }
  Trained trained{{.level = settings.level, .step_m = settings.step_m}};
  Networks& networks = trained.networks;
  standardise(examples, networks);
  constexpr std::size_t kExamplesForOneHeldOut = 10;
  const std::span<Example> validation =
      std::span(examples).last(examples.size() / kExamplesForOneHeldOut);
  const std::span<Example> training =
      std::span(examples).first(examples.size() - validation.size());

  trained.plain_turn_error_rad = rms_turn_rad(networks, validation);
  fit(networks.state, networks, training, state_loss, epochs, rng);
  subtract_predictions(networks, examples, rng);
  trained.turn_error_rad = rms_turn_rad(networks, validation);
  // A covariance varies less from place to place, so it is learnt sooner.
  fit(networks.covariance, networks, training, error_loss, (epochs + 1) / 2, rng);
  return trained;
}

}  // namespace flotilla::level
