#include "benchmarks/models/scenes.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "drivers/gis/outlines/read_water.hpp"

namespace flotilla::scenes {
namespace {

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return std::move(*result);
}

Truth standardised(Truth field, std::span<const Point> places) {
  double mean = 0;
  double variance = 0;
  for (const Point place : places) mean += field(place) / places.size();
  for (const Point place : places) variance += std::pow(field(place) - mean, 2) / places.size();
  return [field = std::move(field), mean, sd = std::sqrt(variance)](Point place) {
    return (field(place) - mean) / sd;
  };
}

Point anywhere_in(Box box, Rng& rng) {
  return {rng.uniform(box.min.x, box.max.x), rng.uniform(box.min.y, box.max.y)};
}

/// Fields that are the sum of between `least` and `most` random parts.
Scene sum_scene(std::string name, const Water& water, std::size_t least, std::size_t most,
                const std::function<Truth(Rng&)>& draw_part) {
  return {std::move(name), water, [=, places = water->spread_points(2000)](Rng& rng) {
            std::vector<Truth> parts(least + rng.below(most - least + 1));
            for (Truth& part : parts) part = draw_part(rng);
            const auto sum = [parts](Point place) {
              double total = 0;
              for (const Truth& part : parts) total += part(place);
              return total;
            };
            return standardised(sum, places);
          }};
}

double cell_value(const Raster& raster, Point place) {
  const Grid& grid = raster.grid;
  const Point offset = (place - grid.north_west) * (1 / grid.cell_m);
  return raster.values[std::clamp(static_cast<int>(-offset.y), 0, grid.rows - 1) * grid.columns +
                       std::clamp(static_cast<int>(offset.x), 0, grid.columns - 1)];
}

}  // namespace

Water open_water(const std::filesystem::path& map, double cell_m) {
  WaterSpec spec = map.empty() ? builtin_lake() : must(read_water({.map = map, .cell_m = cell_m}));
  spec.cell_m = cell_m;
  return must(WaterMap::build(std::move(spec)));
}

std::shared_ptr<const ModelFitter> fitter(const Choice& choice, const Water& water) {
  return must(make_model_fitter(choice, water));
}

Scene shekel(const Water& water) {
  return sum_scene("Shekel", water, 2, 10, [water](Rng& rng) -> Truth {
    const Point peak = anywhere_in(water->bounds(), rng);
    return [peak, width = rng.uniform(5, 10), unit2 = water->area_m2() / 64](Point place) {
      return 1 / (width + dot(place - peak, place - peak) / unit2);
    };
  });
}

Scene patches(const Water& water) {
  return sum_scene("patches", water, 1, 3, [water](Rng& rng) -> Truth {
    const double size_m = std::sqrt(water->area_m2());
    const Point centre = scattered(*water, 1, rng)[0];
    const Point axis = unit_vector(rng.uniform(0, std::numbers::pi));
    const Point width_m{size_m * rng.uniform(0.1, 0.35), size_m * rng.uniform(0.1, 0.35)};
    return [=](Point place) {
      const Point gap{dot(axis, place - centre) / width_m.x,
                      cross(axis, place - centre) / width_m.y};
      return std::exp(-dot(gap, gap) / 2);
    };
  });
}

Scene measured(const std::filesystem::path& raster, std::size_t bands) {
  const Water water = open_water(raster);
  const std::vector<Point> places = water->spread_points(8000);
  std::vector<Truth> truths;
  for (Raster& band : must(read_bands(raster, water->spec()))) {
    const auto shared = std::make_shared<Raster>(std::move(band));
    truths.push_back(standardised([shared](Point at) { return cell_value(*shared, at); }, places));
  }
  return {raster.stem(), water, [truths, bands](Rng& rng) { return truths.at(rng.below(bands)); }};
}

std::vector<Point> scattered(const WaterMap& water, std::size_t count, Rng& rng) {
  std::vector<Point> places;
  while (places.size() < count) {
    const Point place = anywhere_in(water.bounds(), rng);
    if (water.is_navigable(place)) places.push_back(place);
  }
  return places;
}

std::vector<Point> boat_stops(const WaterMap& water, std::size_t count, Rng& rng) {
  constexpr std::size_t kBoats = 3;
  const double size_m = std::sqrt(water.area_m2());
  const double leg_m = 2 * size_m * kBoats / static_cast<double>(count);
  const double first_angle_rad = rng.uniform(0, 2 * std::numbers::pi);
  const std::vector<Point> places = water.spread_points(200);
  std::vector<double> gaps_m(places.size(), size_m);  // From each place to the nearest stop.
  std::vector<Point> stops;
  const auto stop_at = [&](Point stop) {
    stops.push_back(stop);
    for (std::size_t i = 0; i < places.size(); ++i)
      gaps_m[i] = std::min(gaps_m[i], distance_m(places[i], stop));
  };
  while (stops.size() < std::min(kBoats, count)) {
    stop_at(water.shore_point(first_angle_rad + 2 * std::numbers::pi * stops.size() / kBoats));
  }
  while (stops.size() < count) {
    const Point from = stops[stops.size() - kBoats];
    std::pair<double, Point> best{0, from};
    for (int attempt = 0; attempt < 16; ++attempt) {
      const Point to = from + unit_vector(rng.uniform(0, 2 * std::numbers::pi)) * leg_m;
      if (!water.is_navigable(to)) continue;
      double pull = 0;
      for (std::size_t i = 0; i < places.size(); ++i) {
        pull += gaps_m[i] * gaps_m[i] * gaps_m[i] / (distance_m(places[i], to) + leg_m);
      }
      if (pull > best.first) best = {pull, to};
    }
    stop_at(best.second);
  }
  return stops;
}

std::vector<Point> dense_track(const WaterMap& water, std::size_t count, double step_m, Rng& rng) {
  std::vector<Point> track{water.shore_point(0)};
  while (track.size() < count) {
    for (const Point corner :
         water.route(track.back(), scattered(water, 1, rng)[0]).value_or(Path())) {
      const Point from = track.back();
      const int steps = static_cast<int>(std::ceil(distance_m(from, corner) / step_m));
      for (int step = 1; step <= steps; ++step) {
        track.push_back(between(from, corner, static_cast<double>(step) / steps));
      }
    }
  }
  track.resize(count);
  return track;
}

Survey measure(const Truth& truth, std::vector<Point> positions, Rng& rng) {
  Survey survey{std::move(positions), {}};
  for (const Point place : survey.positions)
    survey.values.push_back(truth(place) + 0.01 * rng.normal());
  return survey;
}

Score score(const Model& model, const Truth& truth, std::span<const Point> places) {
  const Prediction prediction = model.predict({places});
  Score result;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double miss = std::abs(prediction.mean[i] - truth(places[i]));
    result.error += miss * miss / places.size();
    result.coverage += (miss <= 1.96 * prediction.sd[i] ? 1.0 : 0.0) / places.size();
  }
  return result;
}

Score mean_score(const Scene& scene, const ModelFitter& fitter, std::size_t readings, int seeds) {
  const std::vector<Point> places = scene.water->spread_points(800);
  Score mean;
  for (int seed = 0; seed < seeds; ++seed) {
    Rng rng = Rng(seed).fork(readings);
    const Truth truth = scene.draw(rng);
    const auto layout = seed % 2 == 0 ? boat_stops : scattered;
    const Survey survey = measure(truth, layout(*scene.water, readings, rng), rng);
    const Score one = score(*fitter.fit({survey.positions}, survey.values, nullptr), truth, places);
    mean.error += one.error / seeds;
    mean.coverage += one.coverage / seeds;
  }
  return mean;
}

}  // namespace flotilla::scenes
