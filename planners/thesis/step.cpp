#include "planners/thesis/step.hpp"

#include <algorithm>
#include <cmath>

namespace flotilla {

OptionSpec lambda_option(const std::string& default_value) {
  return {"lambda",
          OptionSpec::Type::kNumber,
          default_value,
          "The step between stops, as a share of the least length scale; unset, the stop spacing",
          0.01,
          100};
}

double thesis_step_m(const PlanRequest& request, const BoatView& boat, double lambda) {
  // A fit to a rough field can collapse; a shorter step would count as the same stop again.
  constexpr double kShortestStep = 0.02;
  // A few standardised readings always look unrelated, so at first the fit must not go below the
  // thesis's prior of a tenth of the map.
  constexpr std::size_t kFewestReadings = 10;
  const Point extent = request.water.bounds().max - request.water.bounds().min;
  const double prior_m = std::max(extent.x, extent.y) / 10;
  double least_m = HUGE_VAL;
  for (std::size_t parameter = 0; parameter < request.models.size(); ++parameter) {
    if (!boat.measures(parameter)) continue;
    const ModelSummary fit = request.models.model(parameter).summary();
    least_m = std::min(least_m,
                       std::max(fit.length_scale_m, fit.readings < kFewestReadings ? prior_m : 0));
  }
  if (std::isinf(least_m)) return request.goal.stop_spacing_m;
  return std::max(lambda * least_m, kShortestStep * request.goal.stop_spacing_m);
}

}  // namespace flotilla
