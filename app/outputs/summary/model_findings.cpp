#include "app/outputs/summary/model_findings.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace flotilla {

void ModelFindings::add_to(Summary& summary, const std::string& parameter) const {
  std::vector<std::string> all;
  all.reserve(calibration.errors.size());
  for (const SensorError& error : calibration.errors) {
    all.push_back(fmt::format("{} {}, which is corrected",
                              error.source.empty() ? "the sensor" : error.source, error.text()));
  }
  // Less than this share of the field's deviation is not worth a line.
  constexpr double kMinSystematicShare = 0.05;
  if (calibration.correction_sd > kMinSystematicShare * model.scale) {
    all.push_back(fmt::format("the corrections may be {:.2g} out, which the deviation includes",
                              calibration.correction_sd));
  }
  if (calibration.doubt_sd > kMinSystematicShare * model.scale) {
    all.push_back(
        fmt::format("a sensor's last readings stand out and nothing bears them out, so the "
                    "deviation includes {:.2g} for them",
                    calibration.doubt_sd));
  }
  if (model.borrowed > 0)
    all.push_back(fmt::format("{} readings of related parameters fill its gaps", model.borrowed));
  if (!left_empty.empty()) all.push_back(left_empty);

  constexpr std::size_t kMaxShown = 8;
  for (std::size_t i = 0; i < std::min(all.size(), kMaxShown); ++i)
    summary.say(fmt::format("{}: {}", parameter, all[i]));
  if (all.size() > kMaxShown)
    summary.say(fmt::format("  and {} more, in summary.json", all.size() - kMaxShown));
}

void ModelFindings::add_to(nlohmann::ordered_json& entry) const {
  entry.update({{"readings_used", model.readings},
                {"readings_borrowed", model.borrowed},
                {"length_scale_m", model.length_scale_m},
                {"noise_sd", model.noise_sd},
                {"systematic_sd", calibration.systematic_sd()},
                {"sensor_errors", nlohmann::ordered_json::array()}});
  for (const SensorError& error : calibration.errors) {
    entry["sensor_errors"].push_back({{"sensor", error.source},
                                      {"kind", error.kind_name()},
                                      {"from_s", error.from_s},
                                      {"until_s", error.until_s},
                                      {"offset", error.offset},
                                      {"drift_per_hour", 3600 * error.rate_per_s},
                                      {"lag_s", error.lag_s}});
  }
  if (!left_empty.empty()) entry["left_empty"] = left_empty;
}

}  // namespace flotilla
