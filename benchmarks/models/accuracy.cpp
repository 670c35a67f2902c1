// Prints the models' error and coverage, and what their approximations cost, as Markdown tables.
// Usage: model_accuracy [DATA_FOLDER]

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/models/scenes.hpp"
#include "core/model/predict_map.hpp"

namespace flotilla::scenes {
namespace {

constexpr int kSeeds = 40;

std::vector<Scene> all_scenes(const std::filesystem::path& data) {
  const Water builtin = open_water();
  std::vector<Scene> scenes{shekel(builtin), patches(builtin)};
  for (Scene& scene : scenes) scene.name += ", built-in lake";
  if (data.empty()) return scenes;
  scenes.push_back(shekel(open_water(data / "lakes/ypacarai.geojson")));
  scenes.back().name += ", Ypacaraí";
  scenes.push_back(measured(data / "fields/geneva_depth.tif", 1));
  scenes.push_back(measured(data / "fields/harsha_ndci.tif", 1));
  scenes.push_back(measured(data / "fields/belgian_coast_chl_tsm_kd.tif", 3));
  scenes.push_back(measured(data / "fields/scheldt_tsm_3dates.tif", 1));
  return scenes;
}

void print_accuracy(const Scene& scene) {
  const auto ours = fitter({"default"}, scene.water);
  const auto thesis = fitter({"thesis"}, scene.water);
  fmt::print("| {} |", scene.name);
  for (const std::size_t readings : {15, 30, 60, 100}) {
    const Score score = mean_score(scene, *ours, readings, kSeeds);
    fmt::print(" {:.2g} ({:.2g}), {:.1f}% |", score.error,
               mean_score(scene, *thesis, readings, kSeeds).error, 100 * score.coverage);
  }
  fmt::print("\n");
}

/// The root mean square and the largest gap between a map and its model, over both layers.
std::pair<double, double> map_gaps(const Model& model, const WaterMap& water) {
  constexpr std::size_t kEvery = 13;
  const std::array<Raster, 2> maps = predict_map(model, water);
  const std::span<const std::uint32_t> cells = water.water_cells();
  std::vector<Point> centres;
  for (std::size_t i = 0; i < cells.size(); i += kEvery)
    centres.push_back(water.grid().centre(cells[i]));
  const Prediction exact = model.predict({centres});
  double squares = 0;
  double largest = 0;
  for (std::size_t i = 0; i < centres.size(); ++i) {
    const double gap = std::max(std::abs(maps[0].values[cells[i * kEvery]] - exact.mean[i]),
                                std::abs(maps[1].values[cells[i * kEvery]] - exact.sd[i]));
    squares += gap * gap / centres.size();
    largest = std::max(largest, gap);
  }
  return {std::sqrt(squares), largest};
}

void print_approximations(const Scene& scene) {
  constexpr std::size_t kReadings = 3000;
  const WaterMap& water = *scene.water;
  const auto tiled = fitter({"default"}, scene.water);
  const auto exact = fitter({"default", {{"exact_limit", "3000"}}}, scene.water);
  const std::vector<Point> places = water.spread_points(800);
  Rng rng(1);
  const Truth truth = scene.draw(rng);
  fmt::print("| {} |", scene.name);
  const double step_m = 12 * std::sqrt(water.area_m2()) / kReadings;
  for (const auto& layout :
       {scattered(water, kReadings, rng), dense_track(water, kReadings, step_m, rng)}) {
    const Survey survey = measure(truth, layout, rng);
    const Score ours = score(*tiled->fit({layout}, survey.values, nullptr), truth, places);
    const Score best = score(*exact->fit({layout}, survey.values, nullptr), truth, places);
    fmt::print(" {:.3g} ({:.3g}), {:.0f}% |", ours.error, best.error, 100 * ours.coverage);
  }
  const Survey few = measure(truth, boat_stops(water, 60, rng), rng);
  const auto [typical, largest] =
      map_gaps(*tiled->fit({few.positions}, few.values, nullptr), water);
  fmt::print(" {:.2g}% ({:.2g}%) |\n", 100 * typical, 100 * largest);
}

}  // namespace
}  // namespace flotilla::scenes

int main(int argc, char** argv) {
  using namespace flotilla::scenes;
  const std::vector<Scene> scenes = all_scenes(argc > 1 ? argv[1] : "");
  fmt::print(
      "1 - R² of the default model (of the thesis model), and its 95% interval's coverage\n\n"
      "| Field | 15 readings | 30 | 60 | 100 |\n|---|---|---|---|---|\n");
  for (const Scene& scene : scenes) print_accuracy(scene);
  fmt::print(
      "\n1 - R² of the tiled model (of the exact one) and its coverage at 3,000 readings; "
      "typical (largest) gap between map and model, in field deviations\n\n"
      "| Field | Scattered | On tracks | Map |\n|---|---|---|---|\n");
  for (const Scene& scene : scenes) print_approximations(scene);
}
