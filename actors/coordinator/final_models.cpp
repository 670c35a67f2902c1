#include "actors/coordinator/final_models.hpp"

#include <cmath>

#include "core/model/screening.hpp"
#include "messages/convert.hpp"
#include "messages/samples.hpp"
#include "planners/planning_session.hpp"

namespace flotilla {
namespace {

std::string_view name_of(ReadingFlag flag) {
  switch (flag) {
    case ReadingFlag::kStuck:
      return "stuck";
    case ReadingFlag::kSpike:
      return "spike";
    case ReadingFlag::kDrift:
      return "drift";
    case ReadingFlag::kGood:
      break;
  }
  return {};
}

}  // namespace

ScreenedSamples screen_samples(const pb::Record& record, const Scenario& scenario) {
  ScreenedSamples screened;
  for (const pb::StoredEntry& stored : record.entries()) {
    if (!stored.entry().has_sample()) continue;
    screened.entries.push_back(&stored);
    screened.samples.push_back(to_sample(stored, scenario));
  }
  screened.flags.resize(screened.samples.size());
  for (int parameter = 0; parameter < scenario.mission.parameters_size(); ++parameter) {
    const std::vector<ReadingFlag> flags = screen_readings(screened.samples, parameter);
    for (std::size_t i = 0; i < flags.size(); ++i) {
      std::string_view cause = implausibility(screened.entries[i]->entry(), parameter, scenario);
      if (cause.empty()) cause = name_of(flags[i]);
      if (cause.empty()) continue;
      screened.samples[i].values[parameter] = NAN;
      screened.flags[i] += fmt::format("{}{}:{}", screened.flags[i].empty() ? "" : " ",
                                       scenario.mission.parameters(parameter).name(), cause);
    }
  }
  return screened;
}

Result<std::shared_ptr<const ModelFitter>> mission_fitter(const Scenario& scenario,
                                                          const std::optional<Choice>& model) {
  const pb::Mission& mission = scenario.mission;
  const Choice choice = model ? *model
                              : FLOTILLA_TRY(mission_model(from_message(mission.planner()),
                                                           from_message(mission.model())));
  return make_model_fitter(choice, scenario.site.water);
}

Result<Models> fit_models(std::span<const Sample> samples, const Scenario& scenario,
                          const std::optional<Choice>& model) {
  const pb::Mission& mission = scenario.mission;
  const auto fitter = FLOTILLA_TRY(mission_fitter(scenario, model));
  std::vector<Point> positions;
  std::vector<double> times_s;
  for (const Sample& sample : samples) {
    positions.push_back(sample.position);
    times_s.push_back(sample.time_s);
  }
  Models models;
  for (int parameter = 0; parameter < mission.parameters_size(); ++parameter) {
    std::vector<double> values;
    for (const Sample& sample : samples) values.push_back(sample.values[parameter]);
    models.push_back(fitter->fit({positions, times_s}, values, nullptr));
  }
  return models;
}

}  // namespace flotilla
