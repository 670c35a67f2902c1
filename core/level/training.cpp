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

struct Lesson {
  std::array<State, Networks::kWindow> window;
  Triple target;
  double log_slope;
};

/// A place on the contour between one below it and one above it.
Point crossing(const Pool& pool, double level, Point below, Point above) {
  constexpr int kHalvings = 20;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const Point middle = between(below, above, 0.5);
    (pool.value(middle) < level ? below : above) = middle;
  }
  return below;
}

void add_lessons(const Run& run, double step_m, std::vector<Lesson>& lessons) {
  for (std::size_t last = Networks::kWindow - 1; last + kReach + 1 < run.size(); ++last) {
    Lesson lesson{};
    for (std::size_t i = 0; i < Networks::kWindow; ++i)
      lesson.window[i] = run[last + 1 - Networks::kWindow + i].state;
    double along = 0;
    for (std::size_t from = last - kReach; from <= last + kReach; ++from) {
      const Point moved = run[from + 1].centre - run[from].centre;
      const Triple change = change_between(run[from].state, run[from + 1].state, moved, step_m);
      for (std::size_t i = 0; i < 3; ++i) lesson.target[i] += change[i];
      along += steps_along(run[from].state, moved, step_m);
    }
    for (double& part : lesson.target) part /= along;
    if (std::ranges::all_of(lesson.target, [](double part) { return std::isfinite(part); }))
      lessons.push_back(lesson);
  }
}

/// Sets the networks' scales from the lessons, and puts their targets in those units.
void standardise(std::vector<Lesson>& lessons, Networks& networks) {
  constexpr double kLeastScale = 1e-3;
  const auto count = static_cast<double>(lessons.size());
  Triple squares = {};
  for (const Lesson& lesson : lessons) {
    networks.slope += length_m(lesson.window.back().gradient) / count;
    for (std::size_t i = 0; i < 3; ++i) squares[i] += std::pow(lesson.target[i], 2) / count;
  }
  for (Lesson& lesson : lessons)
    lesson.log_slope = std::log(length_m(lesson.window.back().gradient) / networks.slope);
  for (std::size_t i = 0; i < 3; ++i) {
    networks.change_scale[i] = std::max(std::sqrt(squares[i]), kLeastScale);
    for (Lesson& lesson : lessons) lesson.target[i] /= networks.change_scale[i];
  }
}

/// One boat knows the gradient less well than four do, and its errors last from step to step.
std::vector<double> blurred_batch(const Networks& networks, std::span<const Lesson> lessons,
                                  Rng& rng) {
  constexpr double kLengthError = 0.3;
  constexpr double kTurnErrorRad = 0.03;
  std::vector<double> batch;
  for (Lesson lesson : lessons) {
    const double stretch = std::exp(kLengthError * rng.normal());
    for (State& state : lesson.window) {
      state.gradient = unit_vector(angle_rad(state.gradient) + kTurnErrorRad * rng.normal()) *
                       (stretch * length_m(state.gradient));
    }
    networks.encode(lesson.window, batch);
  }
  return batch;
}

/// The loss of one lesson, and its derivative by the outputs.
using LessonLoss = double (*)(std::span<const double>, const Lesson&, std::span<double>);

double state_loss(std::span<const double> outputs, const Lesson& lesson, std::span<double> slopes) {
  double loss = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    slopes[i] = outputs[i] - (i < lesson.target.size() ? lesson.target[i] : lesson.log_slope);
    loss += slopes[i] * slopes[i] / 2;
  }
  return loss;
}

double error_loss(std::span<const double> outputs, const Lesson& lesson, std::span<double> slopes) {
  return covariance_loss(outputs, lesson.target, slopes);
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

void shuffle(std::span<Lesson> lessons, Rng& rng) {
  for (std::size_t i = lessons.size(); i > 1; --i) std::swap(lessons[i - 1], lessons[rng.below(i)]);
}

void fit(Lstm& net, const Networks& networks, std::span<Lesson> lessons, LessonLoss lesson_loss,
         int epochs, Rng& rng) {
  net.randomise(rng);
  const auto width = static_cast<std::size_t>(net.outputs);
  std::vector<double> gradient(net.weights.size());
  Adam adam(gradient.size(), epochs * (lessons.size() / kBatch));
  for (int epoch = 0; epoch < epochs; ++epoch) {
    shuffle(lessons, rng);
    for (std::size_t first = 0; first + kBatch <= lessons.size(); first += kBatch) {
      const std::span<const Lesson> batch = lessons.subspan(first, kBatch);
      const auto loss = [&](std::span<const double> outputs, std::span<double> slopes) {
        double sum = 0;
        for (std::size_t i = 0; i < kBatch; ++i) {
          sum += lesson_loss(outputs.subspan(i * width, width), batch[i],
                             slopes.subspan(i * width, width));
        }
        return sum;
      };
      net.differentiate(blurred_batch(networks, batch, rng), loss, gradient);
      adam.descend(net.weights, gradient);
    }
  }
}

/// Leaves in each target what the state network fails to predict.
void subtract_predictions(const Networks& networks, std::span<Lesson> lessons, Rng& rng) {
  for (std::size_t first = 0; first < lessons.size(); first += kBatch) {
    const auto batch = lessons.subspan(first, std::min(kBatch, lessons.size() - first));
    const std::vector<double> outputs = networks.state.run(blurred_batch(networks, batch, rng));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      for (std::size_t part = 0; part < 3; ++part)
        batch[i].target[part] -= outputs[i * networks.state.outputs + part];
    }
  }
}

double rms_turn_rad(const Networks& networks, std::span<const Lesson> lessons) {
  double sum = 0;
  for (const Lesson& lesson : lessons) sum += lesson.target[2] * lesson.target[2];
  return std::sqrt(sum / static_cast<double>(lessons.size())) * networks.change_scale[2];
}

}  // namespace

Result<std::vector<Run>> collect_runs(const Pool& pool, Settings settings,
                                      std::span<const Point> places, std::size_t points, Rng& rng) {
  constexpr std::size_t kRobots = 4;
  constexpr std::size_t kLongestRun = 250;
  constexpr int kMostVainStarts = 200;
  std::array<Path, 2> sides;
  for (const Point place : places)
    sides[pool.value(place) < settings.level ? 0 : 1].push_back(place);
  if (sides[0].empty() || sides[1].empty()) {
    return invalid("the field is everywhere {} {:g}, so it has no contour to learn",
                   sides[0].empty() ? "above" : "below", settings.level);
  }
  settings.swing = 0;
  std::vector<Run> runs;
  for (int vain_starts = 0; points > 0;) {
    const Point below = sides[0][rng.below(sides[0].size())];
    const Point start = crossing(pool, settings.level, below, sides[1][rng.below(sides[1].size())]);
    settings.uphill_on_left = runs.size() % 2 == 1;
    Run run = rehearse(pool, settings, {}, start, kRobots, std::min(points, kLongestRun), rng);
    vain_starts = run.empty() ? vain_starts + 1 : 0;
    if (vain_starts == kMostVainStarts) {
      return invalid("the contour at {:g} leaves no room for four boats in navigable water",
                     settings.level);
    }
    points -= run.size();
    if (!run.empty()) runs.push_back(std::move(run));
  }
  return runs;
}

Result<Trained> train(std::span<const Run> runs, const Settings& settings, int epochs, Rng& rng) {
  std::vector<Lesson> lessons;
  for (const Run& run : runs) add_lessons(run, settings.step_m, lessons);
  if (lessons.size() < 4 * kBatch) {
    return invalid("the contour is too short to learn in steps of {:g} m; use a shorter step_m",
                   settings.step_m);
  }
  Trained trained{{.level = settings.level, .step_m = settings.step_m}};
  Networks& networks = trained.networks;
  standardise(lessons, networks);
  const std::span<Lesson> kept_out = std::span(lessons).last(lessons.size() / 10);
  const std::span<Lesson> taught = std::span(lessons).first(lessons.size() - kept_out.size());

  trained.plain_turn_error_rad = rms_turn_rad(networks, kept_out);
  fit(networks.state, networks, taught, state_loss, epochs, rng);
  subtract_predictions(networks, lessons, rng);
  trained.turn_error_rad = rms_turn_rad(networks, kept_out);
  // A covariance varies less from place to place, so it is learnt sooner.
  fit(networks.covariance, networks, taught, error_loss, (epochs + 1) / 2, rng);
  return trained;
}

}  // namespace flotilla::level
