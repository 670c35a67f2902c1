#include "sim/score.hpp"

#include <cmath>

#include "planners/session/learning_curve.hpp"

namespace flotilla {

Score score(std::span<const double> truth, const Prediction& prediction) {
  double count = 0;
  double squared_error = 0;
  double covered = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    if (std::isnan(truth[i])) continue;
    const double error = prediction.mean[i] - truth[i];
    ++count;
    squared_error += error * error;
    covered += std::abs(error) <= 1.959964 * prediction.sd[i] ? 1 : 0;
  }
  return {r_squared(truth, prediction.mean), std::sqrt(squared_error / count), covered / count};
}

Score mean_score(const Models& models, const Field& field, std::span<const Point> places,
                 double time_s) {
  if (!field.scored_sites().empty()) places = field.scored_sites();
  Score mean;
  const auto count = static_cast<double>(models.size());
  std::vector<double> truth(places.size());
  for (std::size_t parameter = 0; parameter < models.size(); ++parameter) {
    for (std::size_t i = 0; i < places.size(); ++i)
      truth[i] = field.value(parameter, places[i], time_s);
    const Score one = score(truth, models[parameter]->predict({places, {&time_s, 1}}));
    mean = {mean.r2 + one.r2 / count, mean.rmse + one.rmse / count,
            mean.coverage + one.coverage / count};
  }
  return mean;
}

}  // namespace flotilla
