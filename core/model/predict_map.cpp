#include "core/model/predict_map.hpp"

#include <limits>

#include "core/water/water_map.hpp"

namespace flotilla {

std::array<Raster, 2> predict_map(const Model& model, const WaterMap& water,
                                  std::optional<double> time_s) {
  const std::span<const std::uint32_t> cells = water.water_cells();
  std::vector<Point> centres;
  for (const std::uint32_t cell : cells) centres.push_back(water.grid().centre(cell));
  const Prediction prediction =
      model.predict({centres, time_s ? std::span(&*time_s, 1) : std::span<double>()});
  const std::vector<float> land(water.grid().size(), std::numeric_limits<float>::quiet_NaN());
  std::array maps{Raster{"mean", "", water.grid(), land}, Raster{"sd", "", water.grid(), land}};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    maps[0].values[cells[i]] = static_cast<float>(prediction.mean[i]);
    maps[1].values[cells[i]] = static_cast<float>(prediction.sd[i]);
  }
  return maps;
}

Raster predict_mean_map(const Model& model, const WaterMap& water, std::optional<double> time_s) {
  return predict_map(model, water, time_s)[0];
}

}  // namespace flotilla
