// findings.json: the water past the threshold, the peak, the contour that boats followed, and any
// outputs of the planner's own.

#include <cmath>

#include "app/findings/findings_file.hpp"
#include "app/findings/map_statistics.hpp"
#include "app/findings/tracking_runs.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "app/outputs/text/quantities.hpp"
#include "app/outputs/text/survey_words.hpp"
#include "drivers/storage/files.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/mission_settings.hpp"
#include "planners/parts/marching_squares.hpp"
#include "planners/registry.hpp"

namespace flotilla::findings {
namespace {

namespace fs = std::filesystem;

constexpr const char* kContourOverlay = "threshold-contour";
constexpr const char* kBestPlaceOverlay = "best-place";
constexpr const char* kFollowedOverlay = "followed-contour";
constexpr const char* kCustomOverlayPrefix = "planner-";

class Writer {
 public:
  Writer(const MissionResults& results, const fs::path& folder, Conclusions& conclusions)
      : results_(results),
        conclusions_(conclusions),
        goal_(mission_goal(results.scenario.mission)),
        parameter_(results.scenario.mission.parameters(static_cast<int>(goal_.focus))),
        map_{*results.models[goal_.focus], results.maps[goal_.focus].bands, results.time_s},
        folder_(folder),
        findings_(folder, results.scenario.water().origin(),
                  {{"parameter", parameter_.name()}, {"unit", parameter_.unit()}}) {}

  /// Each finding goes before those that it outranks, so that the planner's aim is the answer.
  Result<> write(const PlannerOutputs& declared) {
    const bool has_readings = map_.model.summary().readings > 0;
    Summary found;
    const auto lead_with = [&found](const std::string& lines) {
      Summary opening;
      opening.say(lines);
      found.prepend(opening);
    };
    if (has_readings && (goal_.threshold || declared.level_set)) {
      lead_with(FLOTILLA_TRY(write_level_set(declared.level_set.value_or(Side::kAbove))));
    } else {
      findings_.remove_overlay(kContourOverlay);
      findings_.remove("maps/" + safe_file_name(probability_name()) + ".tif");
    }
    if (has_readings && declared.best_place) {
      lead_with(FLOTILLA_TRY(write_best_place(*declared.best_place)));
    } else {
      findings_.remove_overlay(kBestPlaceOverlay);
    }
    if (const auto runs =
            tracking_runs(results_.record, results_.scenario.mission.parameters_size());
        !runs.empty()) {
      lead_with(FLOTILLA_TRY(write_tracking(runs)));
    } else {
      findings_.remove_overlay(kFollowedOverlay);
      if (declared.followed_contour)
        lead_with("The boats found no contour that they could follow.");
    }
    for (const CustomOutput& output : declared.custom)
      found.say(
          FLOTILLA_TRY(in_context("the planner's output " + output.name, write_custom(output))));
    findings_.remove_overlays(kCustomOverlayPrefix, custom_overlays_);
    conclusions_.summary.prepend(found);
    return findings_.finish(!found.blocks().empty() || !declared.custom.empty());
  }

 private:
  Result<std::string> write_level_set(Side side) {
    const Level level = level_of(goal_.threshold, side == Side::kBelow, map_.model.summary());
    const Raster probability = probability_map(map_, level);
    FLOTILLA_TRY(write_map(folder_, probability_name(), {&probability, 1},
                           results_.scenario.water().origin()));
    FLOTILLA_TRY(save_feature(kContourOverlay, "MultiLineString",
                              findings_.coordinates(isolines_of(map_.bands[0], level.value)),
                              {{"parameter", parameter_.name()}, {"level", level.value}}));

    conclusions_.probability = {
        goal_.focus,
        fmt::format("Probability {} {}", level.below ? "below" : "above", reading(level.value)),
        [level](double mean, double sd) { return level.probability(mean, sd); }};
    findings_["threshold"] = {{"level", level.value}};
    std::string text = describe_side(level);
    describe_side({level.value, !level.below});
    if (!goal_.threshold)
      text += "  No --threshold was given, so that level comes from the readings.\n";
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
    const AreaUnit area(water_m2);
    std::string text =
        fmt::format("{} is {} {} on {} (95% interval {} to {}), {} of the {}.\n", parameter_.name(),
                    side, reading(level.value), area.text(extent.share * water_m2),
                    area.number(extent.low * water_m2), area.number(extent.high * water_m2),
                    percent_text(extent.share), SurveyWords(results_.scenario).ground);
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
      truth.push_back(results_.truth->value(goal_.focus, mean.grid.centre(cell), results_.time_s));
      mapped.push_back(mean.values[cell]);
    }
    return score_past(level, truth, mapped);
  }

  Result<std::string> write_best_place(Extreme extreme) {
    constexpr double kZ95 = 1.96;
    const bool minimum = extreme == Extreme::kMinimum;
    const BestPlace best = best_place_on(map_, minimum);
    const Json position = findings_.coordinates(best.position);
    Json entry = {{"seek", minimum ? "minimum" : "maximum"},
                  {"value", best.mean},
                  {"sd", best.sd},
                  {"radius_95_m", best.radius_m}};
    FLOTILLA_TRY(save_feature(kBestPlaceOverlay, "Point", position, entry));
    entry["position"] = position;
    findings_["best_place"] = entry;
    return fmt::format("{} is {} at {}, to within {:.0f} m: {}, give or take {} (both 95%).\n",
                       parameter_.name(), minimum ? "lowest" : "highest",
                       place_text(best.position, results_.scenario.water().origin()), best.radius_m,
                       reading(best.mean), rounded(kZ95 * best.sd, 2));
  }

  Result<std::string> write_tracking(std::span<const TrackingRun> runs) {
    const TrackingScore score = score_tracking(runs, results_.truth ? &*results_.truth : nullptr);
    Json entry = {{"outings", runs.size()},
                  {"steps", std::lround(score.steps)},
                  {"length_m", score.length_m},
                  {"laps", score.laps},
                  {"reading_mse", score.reading_mse}};
    if (results_.truth) entry.update({{"mse", score.mse}, {"uphill_deg", score.uphill_rms_deg}});
    findings_["tracking"] = entry;

    Json lines = Json::array();
    for (const TrackingRun& run : runs) {
      if (run.steps.size() < 2) continue;
      Json& line = lines.emplace_back();
      for (const TrackingRun::Step& step : run.steps)
        line.push_back(findings_.coordinates(step.centre));
    }
    FLOTILLA_TRY(save_feature(kFollowedOverlay, "MultiLineString", lines, entry));
    std::string text = fmt::format(
        "The boats followed the contour for {} km{}, with {} readings {} off its level{} (RMS).\n",
        rounded(score.length_m / 1000),
        score.laps > 0 ? fmt::format(" ({:.1f} laps)", score.laps) : "", parameter_.name(),
        with_unit(rounded(std::sqrt(score.reading_mse), 2), parameter_.unit()),
        goal_.threshold ? " of " + reading(*goal_.threshold) : "");
    if (!results_.truth) return text;
    return text + fmt::format("  Against the truth, mean squared error {:.3g}\n", score.mse);
  }

  Result<std::string> write_custom(const CustomOutput& output) {
    if (findings_.has(output.name)) return invalid("findings.json has that name already");
    const Finding finding = FLOTILLA_TRY(
        output.compute({results_.scenario.water(), goal_, results_.screened.samples,
                        results_.models, results_.record.planner_memory(), results_.time_s}));
    Json entry = Json::object();
    for (const auto& [name, value] : finding.values) entry[name] = value;
    findings_[output.name] = entry;

    Json features = Json::array();
    if (!finding.points.empty()) {
      features.push_back(
          FindingsFile::feature("MultiPoint", findings_.coordinates(finding.points), entry));
    }
    if (!finding.lines.empty()) {
      features.push_back(
          FindingsFile::feature("MultiLineString", findings_.coordinates(finding.lines), entry));
    }
    if (!features.empty()) {
      custom_overlays_.push_back(kCustomOverlayPrefix + safe_file_name(output.name));
      FLOTILLA_TRY(
          findings_.save_overlay(custom_overlays_.back(), {{"from_s", results_.time_s}}, features));
    }
    return finding.summary;
  }

  [[nodiscard]] std::string probability_name() const { return parameter_.name() + "-probability"; }

  [[nodiscard]] std::string reading(double value) const {
    return with_unit(rounded(value, 4), parameter_.unit());
  }

  /// It belongs to the final map of one parameter, and is drawn on no other.
  [[nodiscard]] Result<> save_feature(const char* overlay, const char* type, const Json& positions,
                                      const Json& properties) const {
    return findings_.save_overlay(
        overlay, {{"parameter", parameter_.name()}, {"from_s", results_.time_s}},
        Json::array({FindingsFile::feature(type, positions, properties)}));
  }

  const MissionResults& results_;
  Conclusions& conclusions_;
  MissionGoal goal_;
  const pb::Parameter& parameter_;
  PosteriorMap map_;
  fs::path folder_;
  FindingsFile findings_;
  std::vector<std::string> custom_overlays_;
};

Result<> write(const MissionResults& results, const fs::path& folder, Conclusions& conclusions) {
  const ChosenPlanner planner =
      FLOTILLA_TRY(look_up_planner(from_message(results.scenario.mission.planner())));
  return Writer(results, folder, conclusions).write(planner.outputs());
}

const OutputRegistry::Add kAdded({.name = "findings", .write = write});

}  // namespace
}  // namespace flotilla::findings
