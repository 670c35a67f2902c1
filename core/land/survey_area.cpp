#include "core/land/survey_area.hpp"

#include <cmath>
#include <utility>

namespace flotilla {

SurveyArea::SurveyArea(std::shared_ptr<const WaterMap> map, LandSpec land)
    : map_(std::move(map)),
      land_(std::move(land)),
      sites_(land_.sites, land_.site_radius_m),
      whole_map_(map_),
      areas_(land_.areas.size()) {
  if (!land_.empty()) whole_map_ = std::make_shared<LandWorkspace>(*map_, sites_);
}

std::shared_ptr<const SurveyArea> SurveyArea::of_water(std::shared_ptr<const WaterMap> map) {
  return std::shared_ptr<const SurveyArea>(new SurveyArea(std::move(map), {}));
}

Result<std::shared_ptr<const SurveyArea>> SurveyArea::build(std::shared_ptr<const WaterMap> map,
                                                            LandSpec land) {
  if (land.sites.size() > kMaxSites)
    return invalid("there are {} sites; the limit is {}", land.sites.size(), kMaxSites);
  for (const LandSpec::Covariate& covariate : land.covariates) {
    if (covariate.at_sites.size() != land.sites.size())
      return invalid("the covariate '{}' does not match the sites", covariate.elsewhere.name);
  }
  std::shared_ptr<SurveyArea> survey(new SurveyArea(std::move(map), std::move(land)));
  const LandSpec& spec = survey->land_;
  for (const auto& [vehicle, index] : spec.area_of) {
    const std::string owner = vehicle.empty() ? "ground vehicles" : "'" + vehicle + "'";
    if (index >= spec.areas.size()) return invalid("the area of {} is missing", owner);
    if (survey->areas_[index]) continue;
    survey->areas_[index] = FLOTILLA_TRY(in_context(
        "the area of " + owner,
        LandWorkspace::build(*survey->map_, survey->sites_, spec.areas[index], spec.terrain)));
  }
  return survey;
}

const Workspace& SurveyArea::workspace_of(const std::string& vehicle) const {
  auto found = land_.area_of.find(vehicle);
  if (found == land_.area_of.end()) found = land_.area_of.find("");
  if (found == land_.area_of.end()) return *whole_map_;
  return *areas_[found->second];
}

std::vector<double> SurveyArea::covariates_at(std::span<const Point> positions) const {
  std::vector<double> rows;
  rows.reserve(positions.size() * land_.covariates.size());
  for (const Point position : positions) {
    const std::optional<std::size_t> site = sites_.site_at(position);
    for (const LandSpec::Covariate& covariate : land_.covariates) {
      const double own = site ? covariate.at_sites[*site] : NAN;
      rows.push_back(std::isnan(own) ? cell_value(covariate.elsewhere, position) : own);
    }
  }
  return rows;
}

}  // namespace flotilla
