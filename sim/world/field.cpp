#include "sim/world/field.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <numbers>

#include "core/point_index.hpp"
#include "core/rng.hpp"
#include "messages/mission/mission_settings.hpp"

namespace flotilla {
namespace {

Point anywhere_in(const Box& box, Rng& rng) {
  return {rng.uniform(box.min.x, box.max.x), rng.uniform(box.min.y, box.max.y)};
}

/// As in Peralta (2022), whose unit is 1 km on a lake of 56.5 km2; here it scales with the lake.
Field::Shape shekel(const WaterMap& water, Rng rng) {
  struct Peak {
    Point centre;
    double breadth;
  };
  std::vector<Peak> peaks(2 + rng.below(9));
  for (Peak& peak : peaks) peak = {anywhere_in(water.bounds(), rng), rng.uniform(5, 10)};
  const double units_per_m2 = 56.5 / water.area_m2();
  return [=](Point position, double /*time_s*/) {
    double sum = 0;
    for (const Peak& peak : peaks) {
      const Point offset = position - peak.centre;
      sum += 1 / (peak.breadth + dot(offset, offset) * units_per_m2);
    }
    return sum;
  };
}

/// MATLAB's `peaks`, with [-3, 3] stretched over the water's bounds.
Field::Shape peaks(const Box& box) {
  return [=](Point position, double /*time_s*/) {
    const double x = 6 * (position.x - box.min.x) / (box.max.x - box.min.x) - 3;
    const double y = 6 * (position.y - box.min.y) / (box.max.y - box.min.y) - 3;
    return 3 * (1 - x) * (1 - x) * std::exp(-x * x - (y + 1) * (y + 1)) -
           10 * (x / 5 - x * x * x - std::pow(y, 5)) * std::exp(-x * x - y * y) -
           std::exp(-(x + 1) * (x + 1) - y * y) / 3;
  };
}

/// x² + y², with [-4, 4] stretched over the water's bounds.
Field::Shape bowl(const Box& box) {
  return [=](Point position, double /*time_s*/) {
    const double x = 8 * (position.x - box.min.x) / (box.max.x - box.min.x) - 4;
    const double y = 8 * (position.y - box.min.y) / (box.max.y - box.min.y) - 4;
    return x * x + y * y;
  };
}

/// Gaussian puffs that ride a gyre, a quarter turn a period, and diffuse as they go.
Field::Shape plume(const WaterMap& water, double period_s, Rng rng) {
  const Box box = water.bounds();
  const Point half = (box.max - box.min) * 0.5;
  const double first_rad = rng.uniform(0, 2 * std::numbers::pi);
  const double turn_rad = (rng.chance(0.5) ? 1 : -1) * std::numbers::pi / 2;
  const double orbit = rng.uniform(0.3, 0.5);
  const double width_m = rng.uniform(0.14, 0.2) * std::sqrt(water.area_m2());
  return [=](Point position, double time_s) {
    const double periods = std::max(time_s, 0.0) / period_s;
    double sum = 0;
    for (int puff = 0; puff < 3; ++puff) {  // The tail is older, so wider and weaker.
      const double spread = 1 + 0.25 * periods + 0.5 * puff;
      const Point bearing = unit_vector(first_rad + turn_rad * (periods - 0.4 * puff));
      const Point offset =
          position - box.min - half - Point{half.x * bearing.x, half.y * bearing.y} * orbit;
      sum +=
          std::exp(-dot(offset, offset) / (2 * width_m * width_m * spread)) / spread / (1 + puff);
    }
    return sum;
  };
}

/// The value at the nearest site, which may be NaN.
Field::Shape nearest_site(const Geography& geography, int parameter) {
  return [sites = PointIndex(geography.area->sites().places()), truth = geography.site_truth,
          parameter](Point position, double /*time_s*/) {
    const PointIndex::Found nearest = sites.nearest(position);
    return nearest ? truth->at(parameter).at(nearest.index) : NAN;
  };
}

/// Each band's share of the way from the first to the last: by date if all are named for rising
/// ISO 8601 dates, else evenly.
std::vector<double> band_moments(const std::vector<Raster>& bands) {
  std::vector<double> moments;
  for (const Raster& band : bands) {
    std::tm date{};
    const char* rest = strptime(band.name.c_str(), "%Y-%m-%d", &date);
    if (rest != nullptr && *rest != '\0') strptime(rest + 1, "%H:%M", &date);
    const auto moment = static_cast<double>(timegm(&date));
    if (rest != nullptr && (moments.empty() || moment > moments.back())) moments.push_back(moment);
  }
  if (moments.size() < bands.size()) {
    moments.resize(bands.size());
    for (std::size_t i = 0; i < moments.size(); ++i) moments[i] = static_cast<double>(i);
  }
  const double first = moments.front();
  const double span = moments.back() - first;
  for (double& moment : moments) moment = (moment - first) / span;
  return moments;
}

Field::Shape bands_over_time(const std::shared_ptr<const std::vector<Raster>>& bands,
                             double period_s) {
  return [=, moments = band_moments(*bands)](Point position, double time_s) {
    const double moment = std::clamp(time_s / period_s, 0.0, 1.0);
    const std::size_t later =
        std::upper_bound(moments.begin(), moments.end() - 1, moment) - moments.begin();
    const double share = (moment - moments[later - 1]) / (moments[later] - moments[later - 1]);
    return std::lerp(cell_value((*bands)[later - 1], position),
                     cell_value((*bands)[later], position), share);
  };
}

Field::Shape shape_of(const Scenario& scenario, int parameter) {
  const pb::TruthSettings& truth = scenario.mission.truth();
  if (scenario.geography.site_truth) return nearest_site(scenario.geography, parameter);
  // A cell's own value is read: smoothing would make a noisy raster easier to map than it is.
  if (const auto& bands = scenario.geography.truth; !bands->empty()) {
    if (truth.over_time() && bands->size() > 1) return bands_over_time(bands, truth.period_s());
    const Raster* band = &bands->at(scenario.mission.parameters(parameter).band() - 1);
    return [bands, band](Point position, double /*time_s*/) { return cell_value(*band, position); };
  }
  const Rng rng = Rng(scenario.mission.seed()).fork("field").fork(parameter);
  if (truth.kind() == pb::TruthSettings::PEAKS) return peaks(scenario.water().bounds());
  if (truth.kind() == pb::TruthSettings::BOWL) return bowl(scenario.water().bounds());
  if (truth.kind() == pb::TruthSettings::PLUME)
    return plume(scenario.water(), truth.period_s(), rng);
  return shekel(scenario.water(), rng);
}

}  // namespace

Field::Field(const Scenario& scenario) {
  std::span<const Point> places = scenario.water().nodes();
  if (scenario.geography.site_truth) {
    places = scenario.area().sites().places();
    const SiteRoles roles = site_roles(scenario);
    scored_sites_ = roles.held_out.empty() ? roles.calibration : roles.held_out;
    if (scored_sites_.empty()) scored_sites_.assign(places.begin(), places.end());
  }
  const pb::TruthSettings::Kind kind = scenario.mission.truth().kind();
  const bool standardised = scenario.geography.truth->empty() && !scenario.geography.site_truth &&
                            (kind == pb::TruthSettings::SHEKEL || kind == pb::TruthSettings::PLUME);
  for (int i = 0; i < scenario.mission.parameters_size(); ++i) {
    Layer& layer = layers_.emplace_back(Layer{shape_of(scenario, i)});
    std::vector<double> values;
    for (const Point place : places) values.push_back(layer.shape(place, 0));
    std::erase_if(values, [](double value) { return std::isnan(value); });
    const auto count = static_cast<double>(values.size());
    double mean = 0;
    double variance = 0;
    for (const double value : values) mean += value / count;
    for (const double value : values) variance += std::pow(value - mean, 2) / count;
    layer.sd = std::sqrt(variance);
    if (!standardised || variance == 0) continue;
    const pb::Parameter& wanted = scenario.mission.parameters(i);
    layer.gain = wanted.sd() / layer.sd;
    layer.offset = wanted.mean() - layer.gain * mean;
    layer.sd = wanted.sd();
  }
}

}  // namespace flotilla
