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
  double least_m = HUGE_VAL;
  for (std::size_t parameter = 0; parameter < request.models.size(); ++parameter) {
    if (!boat.measures(parameter)) continue;
    least_m = std::min(least_m, request.models.model(parameter).summary().length_scale_m);
  }
  if (std::isinf(least_m)) return request.goal.stop_spacing_m;
  return std::max(lambda * least_m, kShortestStep * request.goal.stop_spacing_m);
}

}  // namespace flotilla
