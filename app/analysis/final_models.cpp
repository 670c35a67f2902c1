#include "app/analysis/final_models.hpp"

#include <algorithm>
#include <cmath>

#include "actors/coordinator/planning/planning_setup.hpp"
#include "core/model/adjustments/bounds.hpp"
#include "messages/record/samples.hpp"
#include "planners/session/covariate_models.hpp"
#include "planners/session/sample_models.hpp"

namespace flotilla {

ScreenedSamples screen_samples(const pb::Record& record, const Scenario& scenario) {
  ScreenedSamples screened;
  for (const pb::StoredEntry& stored : record.entries()) {
    if (!stored.entry().has_sample()) continue;
    screened.entries.push_back(&stored);
    screened.samples.push_back(to_sample(stored, scenario));
  }
  screened.flags.resize(screened.samples.size());
  const PlanningSetup setup = planning_setup(scenario);
  ScreeningOptions options = screening_options(setup);
  for (int parameter = 0; parameter < scenario.mission.parameters_size(); ++parameter) {
    options.traits = setup.traits[parameter];
    const Screening screening = screen_readings(screened.samples, parameter, options);
    screened.calibrations.push_back(screening.calibration);
    for (std::size_t i = 0; i < screening.flags.size(); ++i) {
      screened.samples[i].values[parameter] = screening.values[i];
      std::string_view cause = implausibility(screened.entries[i]->entry(), parameter, scenario);
      if (cause.empty()) cause = flag_name(screening.flags[i]);
      if (cause.empty()) continue;
      screened.samples[i].values[parameter] = NAN;
      screened.flags[i] += fmt::format("{}{}:{}", screened.flags[i].empty() ? "" : " ",
                                       scenario.mission.parameters(parameter).name(), cause);
    }
  }
  return screened;
}

double latest_time_s(std::span<const Sample> samples) {
  double time_s = 0;
  for (const Sample& sample : samples) time_s = std::max(time_s, sample.time_s);
  return time_s;
}

bool has_real_boat(const pb::Record& record) {
  return std::ranges::any_of(record.members(),
                             [](const pb::Member& member) { return member.report().real(); });
}

Result<SurveyFitter> mission_fitter(const Scenario& scenario, const std::optional<Choice>& model) {
  const Choice choice = FLOTILLA_TRY(model_choice(scenario.mission, model));
  return SurveyFitter{FLOTILLA_TRY(make_area_fitter(choice, scenario.geography.area)),
                      parameter_traits(scenario.mission)};
}

Result<LearningCurve> learning_curve(std::span<const Sample> samples, const Scenario& scenario,
                                     const std::optional<Choice>& model) {
  std::vector<Sample> training;
  std::vector<Sample> calibration;
  for (const Sample& sample : samples)
    (sample.calibration ? calibration : training).push_back(sample);
  LearningCurve curve(FLOTILLA_TRY(mission_fitter(scenario, model)),
                      calibration_rule(scenario.mission));
  curve.extend(training, calibration, true);
  return curve;
}

Result<Models> fit_models(std::span<const Sample> samples, const Scenario& scenario,
                          const std::optional<Choice>& model) {
  const pb::Mission& mission = scenario.mission;
  std::vector<Sample> training(samples.begin(), samples.end());
  const bool judged =
      std::erase_if(training, [](const Sample& one) { return one.calibration; }) > 0;
  if (!judged || !mission.calibration().keep_best())
    return FLOTILLA_TRY(mission_fitter(scenario, model)).fit_all(training);
  const LearningCurve curve = FLOTILLA_TRY(learning_curve(samples, scenario, model));
  Models models;
  for (int i = 0; i < mission.parameters_size(); ++i) models.push_back(curve.best(i).models[i]);
  return models;
}

Result<Models> fit_models(const ScreenedSamples& screened, const Scenario& scenario) {
  Models models = FLOTILLA_TRY(fit_models(screened.samples, scenario));
  for (std::size_t i = 0; i < models.size(); ++i)
    models[i] = with_systematic_error(models[i], screened.calibrations[i].systematic_sd());
  return models;
}

}  // namespace flotilla
