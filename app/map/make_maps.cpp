#include "app/map/make_maps.hpp"

#include <algorithm>
#include <set>

#include "app/map/covariate_map.hpp"
#include "core/model/predict_map.hpp"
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

Inputs inputs_of(const SampleRows& rows) {
  Inputs inputs;
  for (const SampleRows::Row& row : rows.rows) inputs.add(row);
  return inputs;
}

MappedValue map_value(const ModelFitter& fitter, const MapRequest& request, const Survey& survey,
                      const std::optional<CovariateCells>& cells, std::size_t parameter) {
  std::vector<double> values;
  values.reserve(survey.samples.rows.size());
  for (const SampleRows::Row& row : survey.samples.rows)
    values.push_back(row.sample.values[parameter]);
  const auto model = fitter.fit(inputs_of(survey.samples).sites(), values, nullptr);
  MappedValue result{survey.samples.value_names[parameter], model->summary(),
                     cross_validate(fitter, survey, parameter, request.validation)};
  if (survey.samples.covariate_names.empty()) {
    result.bands = predict_map(*model, *survey.area, survey.time_s);
  } else if (cells) {
    result.bands = predict_cells(*model, *cells, survey.area->grid());
  }
  if (survey.points) result.at_points = model->predict(inputs_of(survey.points->rows).sites());
  return result;
}

}  // namespace

Result<MapResult> make_maps(const MapRequest& request,
                            const std::function<void(const Survey&)>& on_read) {
  if (request.samples.values.empty()) {
    return invalid("{}: choose what to map with --value; {}", request.samples.path.string(),
                   table::listing(FLOTILLA_TRY(read_table(request.samples))));
  }
  Survey survey = FLOTILLA_TRY(read_survey(request));
  if (on_read) on_read(survey);
  FLOTILLA_TRY(check_values(request, survey.samples));
  const auto fitter = FLOTILLA_TRY(make_model_fitter(request.model, survey.area));
  std::optional<CovariateCells> cells;
  if (!survey.samples.covariate_names.empty())
    cells = FLOTILLA_TRY(covariate_cells(request, survey));

  std::vector<MappedValue> values;
  values.reserve(survey.samples.value_names.size());
  for (std::size_t parameter = 0; parameter < survey.samples.value_names.size(); ++parameter) {
    values.push_back(map_value(*fitter, request, survey, cells, parameter));
  }
  return MapResult{std::move(survey), std::move(values)};
}

}  // namespace flotilla::mapping
