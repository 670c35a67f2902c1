#include "planners/isolines/tasks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planners/parts/routing.hpp"

namespace flotilla::isolines {
namespace {

double reward(const Stretch& task, Cost cost, const Model& model, double time_s) {
  if (cost == Cost::kDistance) return 0;
  if (cost == Cost::kLength) return path_length_m(task);
  const ModelInputs inputs{task, {&time_s, 1}};
  const std::vector<double> sd = model.predict(inputs).sd;
  double sum = 0;
  if (cost == Cost::kVariance) {
    for (const double one : sd) sum += one * one;
    return sum;
  }
  const std::vector<double> after = model.conditioned_on(inputs)->predict(inputs).sd;
  for (std::size_t i = 0; i < sd.size(); ++i) sum += after[i] > 0 ? std::log(sd[i] / after[i]) : 0;
  return sum;
}

}  // namespace

std::vector<Stretch> cut(std::span<const Stretch> isolines, std::size_t places) {
  std::vector<Stretch> stretches;
  for (const Stretch& isoline : isolines) {
    for (std::size_t i = 0; i < isoline.size(); ++i) {
      if (i % places == 0) stretches.emplace_back();
      stretches.back().push_back(isoline[i]);
    }
  }
  return stretches;
}

std::vector<double> rewards(std::span<const Stretch> tasks, Cost cost, const Model& model,
                            double time_s) {
  std::vector<double> values;
  double greatest = 0;
  for (const Stretch& task : tasks) {
    values.push_back(reward(task, cost, model, time_s));
    greatest = std::max(greatest, values.back());
  }
  for (double& value : values) value = greatest > 0 ? value / greatest : 0;
  return values;
}

}  // namespace flotilla::isolines
