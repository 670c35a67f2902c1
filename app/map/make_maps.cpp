#include "app/map/make_maps.hpp"

#include <algorithm>
#include <set>

#include "app/map/covariate_map.hpp"
#include "core/model/adjustments/bounds.hpp"
#include "core/model/predict_map.hpp"
#include "core/model/unsampled_ponds.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/table/columns.hpp"

namespace flotilla::mapping {
namespace {

Result<> check_values(const MapRequest& request, const SampleRows& samples) {
  std::set<std::string> files;
  for (std::size_t parameter = 0; parameter < samples.value_names.size(); ++parameter) {
    const std::string& name = samples.value_names[parameter];
    if (std::ranges::all_of(samples.rows, [&](const auto& row) {
          return std::isnan(row.sample.values[parameter]);
        })) {
      return invalid("{}: --value '{}' has no number in any usable row",
                     request.samples.path.string(), name);
    }
    if (!files.insert(safe_file_name(name)).second)
      return invalid("two values would share maps/{}.tif", safe_file_name(name));
    if (std::ranges::count(samples.covariate_names, name) > 0)
      return invalid("'{}' is both a value and an input", name);
  }
  return {};
}

MappedValue map_value(const SurveyFitter& fitter, const MapRequest& request, const Survey& survey,
                      const SampleColumns& columns, const std::optional<CovariateCells>& cells,
                      std::size_t parameter) {
  const SensorCalibration& calibration = survey.calibrations[parameter];
  const auto model =
      with_systematic_error(fitter.fit(columns, parameter), calibration.systematic_sd());
  MappedValue result{survey.samples.value_names[parameter],
                     {model->summary(), calibration},
                     cross_validate(fitter, survey, parameter, request.validation)};
  if (survey.samples.covariate_names.empty()) {
    result.bands = predict_map(*model, *survey.area, survey.time_s);
  } else if (cells) {
    result.bands = predict_cells(*model, *cells, survey.area->grid());
  }
  // Covariates are evidence in a pond that has no reading.
  if (result.bands && !survey.grid && survey.rasters.empty()) {
    const auto ponds =
        unsampled_ponds(*survey.area, columns.inputs.positions, columns.values[parameter]);
    leave_empty(ponds, *result.bands);
    if (!ponds.empty())
      result.findings.left_empty = describe(ponds, *survey.area, survey.frame.offset);
  }
  if (survey.points)
    result.at_points = model->predict(columns_of(survey.points->rows).inputs.view());
  return result;
}

}  // namespace

Result<MapResult> make_maps(const MapRequest& request,
                            const std::function<void(const Survey&)>& on_read) {
  if (request.samples.values.empty()) {
    return invalid("{}: choose what to map with --value; {}", request.samples.path.string(),
                   table::listing(FLOTILLA_TRY(read_table(request.samples))));
  }
  if (!request.shore_value.empty() && request.area.empty())
    return invalid("--shore-value needs --area");
  Survey survey = FLOTILLA_TRY(read_survey(request));
  if (on_read) on_read(survey);
  FLOTILLA_TRY(check_values(request, survey.samples));
  // The edge of the samples' neighbourhood is no shore.
  const Choice model = request.area.empty() ? without_shoreline(request.model) : request.model;
  const SurveyFitter fitter{FLOTILLA_TRY(make_model_fitter(model, survey.area)), survey.traits};
  const SampleColumns columns = columns_of(survey.samples);
  std::optional<CovariateCells> cells;
  if (!survey.samples.covariate_names.empty())
    cells = FLOTILLA_TRY(covariate_cells(request, survey));

  std::vector<MappedValue> values;
  values.reserve(survey.samples.value_names.size());
  for (std::size_t parameter = 0; parameter < survey.samples.value_names.size(); ++parameter) {
    values.push_back(map_value(fitter, request, survey, columns, cells, parameter));
  }
  return MapResult{std::move(survey), std::move(values)};
}

}  // namespace flotilla::mapping
