// What a mission found out about its focus parameter: the water past the threshold, the peak, and
// the contour that boats followed.

#include <cmath>
#include <nlohmann/json.hpp>

#include "app/findings/findings.hpp"
#include "app/findings/outings.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "core/water/local_frame.hpp"
#include "drivers/storage/files.hpp"
#include "planners/isolines/marching_squares.hpp"

namespace flotilla::findings {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* kContourFile = "overlays/threshold-contour.geojson";
constexpr const char* kBestPlaceFile = "overlays/best-place.geojson";
constexpr const char* kFollowedFile = "overlays/followed-contour.geojson";
constexpr const char* kFindingsFile = "findings.json";

class Writer {
 public:
  Writer(const MissionResults& results, fs::path folder)
      : results_(results),
        mission_(results.scenario.mission),
        focus_(focus_of(mission_)),
        parameter_(mission_.parameters(static_cast<int>(focus_))),
        map_{*results.models[focus_], results.maps[focus_].bands, results.time_s},
        origin_(results.scenario.water().spec().origin),
        folder_(std::move(folder)) {}

  Result<std::string> write() {
    const std::string& planner = mission_.planner().name();
    const bool has_readings = map_.model.summary().readings > 0;
    std::string text;
    if (has_readings && (mission_.has_threshold() || planner == "isolines")) {
      text += FLOTILLA_TRY(write_boundary());
    } else {
      discard(kContourFile);
      discard("maps/" + safe_file_name(probability_name()) + ".tif");
    }
    if (has_readings && (planner == "line-bo" || planner == "bo")) {
      text += FLOTILLA_TRY(write_best_place());
    } else {
      discard(kBestPlaceFile);
    }
    if (const auto outings = outings_of(results_.record, mission_.parameters_size());
        !outings.empty()) {
      text += FLOTILLA_TRY(write_tracking(outings));
    } else {
      discard(kFollowedFile);
      if (planner == "level-track") text += "The boats found no contour that they could follow.\n";
    }
    if (text.empty()) {
      discard(kFindingsFile);
    } else {
      FLOTILLA_TRY(save(kFindingsFile, findings_, 2));
    }
    return text;
  }

 private:
  Result<std::string> write_boundary() {
    std::optional<double> threshold;
    if (mission_.has_threshold()) threshold = mission_.threshold();
    const Level level = level_of(threshold, option_is("side", "below"), map_.model.summary());
    const Raster probability = probability_map(map_, level);
    FLOTILLA_TRY(write_map(folder_, probability_name(), {&probability, 1}, origin_));

    Json lines = Json::array();
    for (const Path& isoline : isolines_of(map_.bands[0], level.value)) {
      Json& line = lines.emplace_back();
      for (const Point place : isoline) line.push_back(coordinates(place));
    }
    FLOTILLA_TRY(save_feature(kContourFile, "MultiLineString", lines,
                              {{"parameter", parameter_.name()}, {"level", level.value}}));

    findings_["threshold"] = {{"level", level.value}};
    std::string text = describe_side(level);
    describe_side({level.value, !level.below});
    if (!threshold) text += "No --threshold was given, so that level comes from the readings.\n";
    return text;
  }

  /// Adds one side of the threshold to the findings, and returns it in words.
  std::string describe_side(Level level) {
    const char* side = level.below ? "below" : "above";
    const double water_m2 = results_.scenario.water().area_m2();
    const Extent extent = extent_past(map_, level);
    Json& entry = findings_["threshold"][side];
    entry = {{"area_m2", extent.share * water_m2},
             {"area_low_m2", extent.low * water_m2},
             {"area_high_m2", extent.high * water_m2}};
    const double water_km2 = water_m2 / 1e6;
    std::string text = fmt::format(
        "{} is {} {} on {:.3g} km² (95% interval {:.3g} to {:.3g}), {:.0f}% of the water.\n",
        parameter_.name(), side, with_unit(level.value), extent.share * water_km2,
        extent.low * water_km2, extent.high * water_km2, 100 * extent.share);
    if (!results_.truth) return text;

    const LevelScore score = score_against_truth(level);
    entry.update({{"rmse", std::sqrt(score.mse)}, {"f1", score.f1}});
    if (std::isnan(score.mse)) return text + fmt::format("  The truth is nowhere {} it.\n", side);
    return text + fmt::format("  Where the truth is {} it, RMSE {:.3g}; F1 {:.3f}\n", side,
                              std::sqrt(score.mse), score.f1);
  }

  [[nodiscard]] LevelScore score_against_truth(Level level) const {
    const Raster& mean = map_.bands[0];
    std::vector<double> truth;
    std::vector<double> mapped;
    for (const std::uint32_t cell : results_.scenario.water().water_cells()) {
      truth.push_back(results_.truth->value(focus_, mean.grid.centre(cell), results_.time_s));
      mapped.push_back(mean.values[cell]);
    }
    return score_past(level, truth, mapped);
  }

  Result<std::string> write_best_place() {
    const bool minimum = option_is("seek", "minimum");
    const BestPlace best = best_place_on(map_, minimum);
    const Json position = coordinates(best.position);
    Json entry = {{"seek", minimum ? "minimum" : "maximum"},
                  {"value", best.mean},
                  {"sd", best.sd},
                  {"radius_95_m", best.radius_m}};
    FLOTILLA_TRY(save_feature(kBestPlaceFile, "Point", position, entry));
    entry["position"] = position;
    findings_["best_place"] = entry;
    return fmt::format("{} is {} at {}, to within {:.0f} m: {}, give or take {:.2g} (both 95%).\n",
                       parameter_.name(), minimum ? "lowest" : "highest", position.dump(),
                       best.radius_m, with_unit(best.mean), 1.96 * best.sd);
  }

  Result<std::string> write_tracking(std::span<const Outing> outings) {
    const TrackingScore score = score_outings(outings, results_.truth ? &*results_.truth : nullptr);
    Json entry = {{"outings", outings.size()},
                  {"steps", std::lround(score.steps)},
                  {"length_m", score.length_m},
                  {"laps", score.laps},
                  {"reading_mse", score.reading_mse}};
    if (results_.truth) entry.update({{"mse", score.mse}, {"uphill_deg", score.uphill_rms_deg}});
    findings_["tracking"] = entry;

    Json lines = Json::array();
    for (const Outing& outing : outings) {
      if (outing.steps.size() < 2) continue;
      Json& line = lines.emplace_back();
      for (const Outing::Step& step : outing.steps) line.push_back(coordinates(step.centre));
    }
    FLOTILLA_TRY(save_feature(kFollowedFile, "MultiLineString", lines, entry));
    std::string text = fmt::format(
        "The boats followed the contour for {:.3g} km{}, with readings {} off its level (RMS).\n",
        score.length_m / 1000, score.laps > 0 ? fmt::format(" ({:.1f} laps)", score.laps) : "",
        with_unit(std::sqrt(score.reading_mse)));
    if (!results_.truth) return text;
    return text + fmt::format("  Against the truth, mean squared error {:.3g}\n", score.mse);
  }

  [[nodiscard]] bool option_is(const std::string& name, const std::string& value) const {
    const auto& options = mission_.planner().options();
    return options.contains(name) && options.at(name) == value;
  }

  [[nodiscard]] std::string probability_name() const { return parameter_.name() + "-probability"; }

  [[nodiscard]] std::string with_unit(double value) const {
    return fmt::format("{:.4g}{}{}", value, parameter_.unit().empty() ? "" : " ",
                       parameter_.unit());
  }

  /// To about a centimetre.
  [[nodiscard]] Json coordinates(Point place) const {
    const auto pair = [](double x, double y, double parts) {
      return Json::array({std::round(x * parts) / parts, std::round(y * parts) / parts});
    };
    if (!origin_) return pair(place.x, place.y, 1e2);
    const LonLat degrees = to_lon_lat(*origin_, place);
    return pair(degrees.lon, degrees.lat, 1e7);
  }

  [[nodiscard]] Result<> save_feature(const char* name, const char* type, const Json& positions,
                                      const Json& properties) const {
    const Json feature = {{"type", "Feature"},
                          {"properties", properties},
                          {"geometry", {{"type", type}, {"coordinates", positions}}}};
    return save(name, {{"type", "FeatureCollection"}, {"features", Json::array({feature})}}, -1);
  }

  [[nodiscard]] Result<> save(const char* name, const Json& json, int indent) const {
    fs::create_directories((folder_ / name).parent_path());
    return replace_file(folder_ / name,
                        json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n");
  }

  /// A file from a mission that this one has overwritten would pass for its own.
  void discard(const std::string& name) const {
    std::error_code ignored;
    fs::remove(folder_ / name, ignored);
  }

  const MissionResults& results_;
  const pb::Mission& mission_;
  std::size_t focus_;
  const pb::Parameter& parameter_;
  Mapped map_;
  std::optional<LonLat> origin_;
  fs::path folder_;
  Json findings_ = {{"parameter", parameter_.name()}, {"unit", parameter_.unit()}};
};

Result<std::string> write(const MissionResults& results, const fs::path& folder) {
  return Writer(results, folder).write();
}

const OutputRegistry::Add kAdded({.name = "findings", .write = write});

}  // namespace
}  // namespace flotilla::findings
