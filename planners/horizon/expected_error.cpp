#include "planners/horizon/expected_error.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace flotilla::horizon {
namespace {

/// In a field that changes, this share of the targets are at the end of the period.
constexpr double kFinalShare = 1.0 / 3;

}  // namespace

ExpectedError::ExpectedError(const PlanRequest& request, Path targets, double period_s)
    : request_(request), targets_(std::move(targets)) {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const double share = std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0);
    times_s_.push_back(request.time_s + period_s * std::min(1.0, share / (1 - kFinalShare)));
  }
  std::vector<BoatView> unserved(request.boats.begin(), request.boats.end());
  for (const std::size_t parameter : least_known_first()) {
    const auto measures = [&](const BoatView& boat) { return boat.measures(parameter); };
    if (std::erase_if(unserved, measures) == 0) continue;
    const Model& model = request.models.model(parameter);
    terms_.push_back(
        {parameter, std::pow(model.summary().scale, -2), model.forecast({targets_, times_s_}, {})});
  }
}

std::vector<std::size_t> ExpectedError::least_known_first() const {
  std::vector<std::size_t> order(request_.models.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() == 1) return order;
  constexpr std::size_t kStride = 5;
  Path places;
  for (std::size_t i = 0; i < targets_.size(); i += kStride) places.push_back(targets_[i]);
  std::vector<double> doubts(order.size());
  for (const std::size_t parameter : order) {
    const Model& model = request_.models.model(parameter);
    const double scale = model.summary().scale;
    const Prediction prediction = model.predict({places, {&request_.time_s, 1}});
    for (const double sd : prediction.sd) {
      doubts[parameter] += std::pow(sd / scale, 2);
    }
  }
  std::ranges::stable_sort(order,
                           [&](std::size_t a, std::size_t b) { return doubts[a] > doubts[b]; });
  return order;
}

ExpectedError::Visits ExpectedError::visits(const Courses& courses, std::size_t parameter) const {
  Visits visits;
  std::size_t index = 0;
  for (const Course& course : courses) {
    const BoatView& boat = course.boat();
    double time_s = request_.time_s;
    for (std::size_t stop = 0; stop < course.stops().size(); ++stop, ++index) {
      time_s += course.leg_m(stop) / boat.speed_mps + boat.dwell_s;
      if (!boat.measures(parameter)) continue;
      visits.positions.push_back(course.stops()[stop]);
      visits.times_s.push_back(time_s);
      visits.indices.push_back(index);
    }
  }
  return visits;
}

double ExpectedError::operator()(const Courses& courses, Path& gradient) const {
  gradient.assign(stops_of(courses).size(), {});
  double error = 0;
  for (const Term& term : terms_) {
    const Visits planned = visits(courses, term.parameter);
    Path slopes(planned.positions.size());
    error +=
        term.weight * term.forecast->mean_variance({planned.positions, planned.times_s}, slopes);
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      gradient[planned.indices[i]] = gradient[planned.indices[i]] + slopes[i] * term.weight;
    }
  }
  return error;
}

const Model& ExpectedError::least_known() const {
  return request_.models.model(terms_.front().parameter);
}

std::vector<double> ExpectedError::covariance(const Courses& courses) const {
  const ModelInputs sites{targets_, times_s_};
  const Visits planned = visits(courses, terms_.front().parameter);
  if (planned.positions.empty()) return least_known().covariance(sites, sites);
  return least_known()
      .conditioned_on({planned.positions, planned.times_s})
      ->covariance(sites, sites);
}

double ExpectedError::noise_variance() const {
  return std::pow(least_known().summary().noise_sd, 2);
}

}  // namespace flotilla::horizon
