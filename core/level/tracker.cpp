#include "core/level/tracker.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/quantile.hpp"

namespace flotilla::level {
namespace {

Point limited(Point move, double most_m) {
  return length_m(move) > most_m ? move * (most_m / length_m(move)) : move;
}

}  // namespace

Tracker::Tracker(const Settings& settings, std::shared_ptr<const Networks> networks)
    : settings_(settings), networks_(settings.uses_networks ? std::move(networks) : nullptr) {}

std::vector<Point> Tracker::step(std::span<const Reading> team) {
  cooperative_ ? estimate(team) : estimate_noise(team);
  ++steps_;
  std::vector<Point> moves(team.size());
  if (!cooperative_) return moves;
  const Point shared = move_of_centre();
  for (std::size_t boat = 0; boat < team.size(); ++boat)
    moves[boat] = shared + limited(formation_term(team, boat), settings_.step_m);
  return moves;
}

std::optional<State> Tracker::state() const {
  if (!cooperative_) return {};
  return (lstm_filter_ ? *lstm_filter_ : *cooperative_).state();
}

/// From the median change between readings, which a spike does not sway.
void Tracker::estimate_noise(std::span<const Reading> team) {
  constexpr double kMedianChangeInSds = 0.954;
  still_values_.resize(team.size());
  std::vector<double> changes;
  double mean = 0;
  for (std::size_t boat = 0; boat < team.size(); ++boat) {
    std::vector<double>& values = still_values_[boat];
    values.push_back(team[boat].value);
    mean += values.back() / static_cast<double>(team.size());
    for (std::size_t later = 1; later < values.size(); ++later) {
      for (std::size_t earlier = 0; earlier < later; ++earlier)
        changes.push_back(std::abs(values[later] - values[earlier]));
    }
  }
  if (steps_ + 1 < kStillSteps) return;
  cooperative_.emplace(mean, median(std::move(changes)) / kMedianChangeInSds, settings_.step_m);
}

void Tracker::estimate(std::span<const Reading> team) {
  constexpr double kStepError = 0.02;  // No hull makes quite the step that it thinks.
  constexpr double kCusumLimit = 6;    // In log likelihood.
  Point moved;
  for (const Reading& reading : team)
    moved = moved + reading.moved * (1 / static_cast<double>(team.size()));

  if (networks_ && !lstm_filter_ && on_contour() && window_.size() == Networks::kWindow)
    lstm_filter_ = cooperative_;
  const double bend = settings_.bend_rad;
  const State before = cooperative_->state();
  // Only a move across the contour shows how steep it is, so a boat alone remembers its last.
  if (!on_contour()) last_slope_ = length_m(before.gradient);
  if (on_contour() && team.size() == 1) cooperative_->fuse_slope(last_slope_);
  cooperative_->predict(moved, {{0, 0, turn_rad_}, {kStepError, 0, 0, 0, bend, 0, 0, 0, bend}});
  const double negative_log_likelihood = cooperative_->update(team);
  estimate_curvature(before, moved);
  if (lstm_filter_) {
    const Networks::Memory memory = networks_->predict(window_, settings_.step_m);
    lstm_filter_->fuse_slope(memory.slope);
    lstm_filter_->predict(moved, memory.change);
    // Page's test (1954): drop the networks once they predict worse than the plain filter.
    cusum_ = std::max(cusum_ + lstm_filter_->update(team) - negative_log_likelihood, 0.0);
    if (!(cusum_ < kCusumLimit)) {
      lstm_filter_.reset();
      window_.clear();
      cusum_ = 0;
    }
  }
  if (window_.size() == Networks::kWindow) window_.erase(window_.begin());
  window_.push_back(*state());
}

void Tracker::estimate_curvature(const State& before, Point moved) {
  if (!on_contour() || settings_.curvature_steps == 0) return;
  const Point now = cooperative_->state().gradient;
  const double turned_rad = std::atan2(cross(before.gradient, now), dot(before.gradient, now));
  const double along = std::clamp(steps_along(before, moved, settings_.step_m), -1.0, 1.0);
  turn_rad_ += along * (turned_rad - along * turn_rad_) / settings_.curvature_steps;
}

/// The paper's law, -a (p - z) g + b g⊥, with a scaled by the slope so that it suits any field.
Point Tracker::move_of_centre() {
  const double step_m = settings_.step_m;
  if (steps_ < kOpeningSteps)
    return unit_vector(static_cast<double>(steps_) * std::numbers::pi / 2) * step_m;
  const State now = *state();
  const double error = now.value - settings_.level_at(steps_);
  const double above_m = error == 0 ? 0 : error / length_m(now.gradient);
  constexpr double kOnContourSteps = 2;  // Nearer to the contour than this counts as on it.
  steps_off_ = std::abs(above_m) < kOnContourSteps * step_m ? 0 : steps_off_ + 1;
  const Point uphill = unit_vector(angle_rad(now.gradient));
  const Point along = Point{-uphill.y, uphill.x} * (settings_.uphill_on_left ? -1 : 1);
  return uphill * std::clamp(-settings_.level_gain * above_m, -step_m, step_m) + along * step_m;
}

/// c Σ (|r_j - r_i| - d_ij) times the unit vector to j.
Point Tracker::formation_term(std::span<const Reading> team, std::size_t boat) const {
  Point sum;
  for (std::size_t mate = 0; mate < team.size(); ++mate) {
    const Point wanted = settings_.slot(mate, team.size()) - settings_.slot(boat, team.size());
    const Point apart = team[mate].offset - team[boat].offset;
    // Two boats at one place part the way that their slots lie.
    const Point towards = unit_vector(angle_rad(apart == Point{} ? wanted : apart));
    sum = sum + towards * (length_m(apart) - length_m(wanted));
  }
  return sum * (settings_.formation_gain / static_cast<double>(team.size()));
}

}  // namespace flotilla::level
