#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/model/fitter.hpp"
#include "core/model/screening.hpp"
#include "core/planner.hpp"

namespace flotilla {

/// A mission's samples, screened, and one model a parameter that is refitted when next used.
class SampleModels final : public ModelSource {
 public:
  SampleModels(std::shared_ptr<const ModelFitter> fitter, std::size_t parameters);

  void add(std::vector<Sample> samples);

  /// In order of arrival; flagged readings are NaN.
  [[nodiscard]] std::span<const Sample> samples() const { return screened_; }
  [[nodiscard]] std::span<const Extremes> extremes() const { return extremes_; }
  [[nodiscard]] std::size_t count_from(const std::string& source) const;

  [[nodiscard]] std::size_t size() const override { return columns_.size(); }
  [[nodiscard]] const Model& model(std::size_t parameter) const override;

 private:
  struct Column {
    std::vector<double> values;
    SensorCalibration calibration;
    mutable std::shared_ptr<const Model> model;
    mutable std::size_t fitted = 0;  ///< How many of the values the model has seen.
  };

  void screen(std::size_t parameter);

  std::shared_ptr<const ModelFitter> fitter_;
  std::vector<Sample> raw_;
  std::vector<Sample> screened_;
  std::vector<Point> positions_;
  std::vector<double> times_s_;
  std::vector<Column> columns_;
  std::vector<Extremes> extremes_;
  std::unordered_map<std::string, std::size_t> counts_;
  std::size_t last_screened_ = 0;
};

}  // namespace flotilla
