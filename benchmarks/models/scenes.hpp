#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/fitter.hpp"
#include "core/rng.hpp"
#include "core/water/water_map.hpp"

/// Lakes, true fields and surveys on which to measure a model. Bad arguments throw.
namespace flotilla::scenes {

using Water = std::shared_ptr<const WaterMap>;
/// With mean 0 and deviation 1 over the water, so a mean squared error is 1 - R².
using Truth = std::function<double(Point)>;

struct Scene {
  std::string name;
  Water water;
  std::function<Truth(Rng&)> draw;
};

struct Survey {
  std::vector<Point> positions;
  std::vector<double> values;
};

/// From a map file, or the built-in lake if there is none.
Water open_water(const std::filesystem::path& map = {}, double cell_m = 0);
std::shared_ptr<const ModelFitter> fitter(const Choice& choice, const Water& water);

/// The thesis's fields, with one unit an eighth of the square root of the water's area.
Scene shekel(const Water& water);
/// One to three elongated Gaussian patches.
Scene patches(const Water& water);
/// One of the first `bands` of a raster, whose valid cells are the water.
Scene measured(const std::filesystem::path& raster, std::size_t bands);

/// Stops of three boats that each sail twice the square root of the area, towards unvisited water.
std::vector<Point> boat_stops(const WaterMap& water, std::size_t count, Rng& rng);
/// Navigable places, uniformly at random.
std::vector<Point> scattered(const WaterMap& water, std::size_t count, Rng& rng);
/// Readings `step_m` apart along routes between random places.
std::vector<Point> dense_track(const WaterMap& water, std::size_t count, double step_m, Rng& rng);
/// With noise of 1% of the field's deviation.
Survey measure(const Truth& truth, std::vector<Point> positions, Rng& rng);

struct Score {
  double error = 0;     ///< 1 - R².
  double coverage = 0;  ///< The share of places whose 95% interval holds the truth.
};

Score score(const Model& model, const Truth& truth, std::span<const Point> places);
/// The mean over seeded fields and surveys, half of them by `boat_stops` and half `scattered`.
Score mean_score(const Scene& scene, const ModelFitter& fitter, std::size_t readings, int seeds);

}  // namespace flotilla::scenes
