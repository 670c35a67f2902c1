#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/model/screening.hpp"
#include "core/model/survey_fitter.hpp"
#include "core/planner.hpp"

namespace flotilla {

struct PlanningSetup;

/// How the mission screens its readings, apart from each parameter's traits.
ScreeningOptions screening_options(const PlanningSetup& setup);

/// A mission's samples, screened, and one model a parameter that is refitted when next used.
class SampleModels final : public ModelSource {
 public:
  SampleModels(SurveyFitter fitter, const ScreeningOptions& screening);
  /// For parameters of which nothing is known.
  SampleModels(std::shared_ptr<const ModelFitter> kind, std::size_t parameters);

  void add(std::vector<Sample> samples);

  /// In order of arrival; flagged readings are NaN, and sensors' errors are taken off.
  [[nodiscard]] std::span<const Sample> samples() const { return screened_; }
  /// The same, as they were read.
  [[nodiscard]] std::span<const Sample> raw_samples() const { return raw_; }
  /// The latest. It may not cover the last few samples.
  [[nodiscard]] const Screening& screening(std::size_t parameter) const {
    return parameters_[parameter].screening;
  }
  [[nodiscard]] std::span<const Extremes> extremes() const { return extremes_; }
  [[nodiscard]] std::size_t count_from(const std::string& source) const;
  /// Bit i is set if that source's latest screened reading of parameter i was stuck.
  [[nodiscard]] std::uint64_t stuck_sensors_of(const std::string& source) const;

  [[nodiscard]] std::size_t size() const override { return parameters_.size(); }
  [[nodiscard]] const Model& model(std::size_t parameter) const override;

 private:
  struct Parameter {
    Screening screening;
    std::set<std::string> stuck_sources;
    mutable std::shared_ptr<const Model> model;
    mutable std::size_t fitted = 0;  ///< How many of the samples the model has seen.
  };

  void screen(std::size_t parameter);

  SurveyFitter fitter_;
  ScreeningOptions options_;
  std::vector<Sample> raw_;
  std::vector<Sample> screened_;
  SampleColumns columns_;
  std::vector<Parameter> parameters_;
  std::vector<Extremes> extremes_;
  std::unordered_map<std::string, std::size_t> counts_;
  std::size_t last_screened_ = 0;
};

}  // namespace flotilla
