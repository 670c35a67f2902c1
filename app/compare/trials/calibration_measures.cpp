#include <algorithm>
#include <cmath>

#include "app/analysis/final_models.hpp"
#include "app/compare/measures.hpp"
#include "messages/mission/mission_settings.hpp"
#include "sim/score.hpp"

namespace flotilla::compare {
namespace {

/// The calibration sensors' R² for a model of every site that could have gone into one.
Result<double> all_sample_r2(const FinishedMission& mission) {
  const Scenario& scenario = mission.scenario;
  const SiteRoles roles = site_roles(scenario);
  std::vector<Sample> samples(mission.samples.begin(), mission.samples.end());
  std::erase_if(samples, [](const Sample& sample) { return sample.time_s > 0; });
  for (const Point site : roles.candidates) {
    Sample& sample = samples.emplace_back(Sample{site, 0, {}});
    for (int i = 0; i < scenario.mission.parameters_size(); ++i)
      sample.values.push_back(mission.truth.value(i, site, 0));
  }
  return FLOTILLA_TRY(learning_curve(samples, scenario)).checks().back().mean_r2();
}

void add_calibration_measures(const FinishedMission& mission, Measures& measures) {
  constexpr double kMaxR2Shortfall = 0.05;  // Within this of every site's R², there are enough.
  if (std::ranges::none_of(mission.samples, &Sample::calibration)) return;
  const Result<LearningCurve> curve = learning_curve(mission.samples, mission.scenario);
  if (!curve) return;
  measures["calibration_r2"] = curve->checks().back().mean_r2();
  if (!mission.scenario.geography.site_truth) return;
  const double all_r2 = measures["all_sample_r2"] = all_sample_r2(mission).value_or(NAN);
  const auto reached = std::ranges::find_if(curve->checks(), [&](const auto& check) {
    return check.mean_r2() >= all_r2 - kMaxR2Shortfall;
  });
  if (reached != curve->checks().end())
    measures["samples_needed"] = static_cast<double>(reached->samples);
}

using enum MeasureInfo::Kind;

const Registry<Scorer>::Add kAdded(
    {"calibration",
     add_calibration_measures,
     {{"calibration_r2", kR2, "R² of the last model at the calibration sensors"},
      {"all_sample_r2", kDescriptive,
       "The same for a model of every site that could have been measured"},
      {"samples_needed", kDescriptive,
       "The samples that it took to come within 0.05 of that, over the trials that did"}}});

}  // namespace
}  // namespace flotilla::compare
