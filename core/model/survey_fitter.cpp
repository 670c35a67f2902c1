#include "core/model/survey_fitter.hpp"

namespace flotilla {

SampleColumns::SampleColumns(std::size_t parameters, std::span<const Sample> samples)
    : values(parameters) {
  for (const Sample& sample : samples) add(sample);
}

void SampleColumns::add(const Sample& sample) {
  inputs.positions.push_back(sample.position);
  inputs.times_s.push_back(sample.time_s);
  for (std::size_t parameter = 0; parameter < values.size(); ++parameter)
    values[parameter].push_back(sample.values[parameter]);
}

std::shared_ptr<const Model> SurveyFitter::fit(const SampleColumns& columns, std::size_t parameter,
                                               const Model* previous) const {
  Observations observations{columns.inputs.view(), columns.values[parameter], traits[parameter]};
  // One that cannot lend keeps its place, so that a lender is known by its parameter's index.
  for (std::size_t other = 0; other < traits.size(); ++other) {
    const bool may_lend = other != parameter && traits[other].period == 0;
    observations.others.push_back(may_lend ? columns.values[other] : std::span<const double>());
  }
  return kind->fit(observations, previous);
}

Models SurveyFitter::fit_all(std::span<const Sample> samples, const Models& previous) const {
  const SampleColumns columns(traits.size(), samples);
  Models models;
  for (std::size_t parameter = 0; parameter < traits.size(); ++parameter)
    models.push_back(
        fit(columns, parameter, previous.empty() ? nullptr : previous[parameter].get()));
  return models;
}

}  // namespace flotilla
