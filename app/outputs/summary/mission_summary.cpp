#include "app/outputs/summary/mission_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "app/outputs/summary/link_use.hpp"
#include "app/outputs/summary/raster_statistics.hpp"
#include "app/outputs/summary/unreached.hpp"
#include "app/outputs/text/quantities.hpp"
#include "app/outputs/text/survey_words.hpp"
#include "messages/mission/mission_settings.hpp"
#include "messages/record/samples.hpp"

namespace flotilla {
namespace {

/// With no readings a model gives its prior, which is not in the parameter's units.
bool is_mapped(const MissionResults& results, std::size_t parameter) {
  return results.models[parameter]->summary().readings > 0;
}

std::string answer(const MissionResults& results, const SurveyWords& words) {
  const pb::Mission& mission = results.scenario.mission;
  const std::size_t focus = focus_of(mission);
  const std::string& name = mission.parameters(static_cast<int>(focus)).name();
  const std::string& unit = mission.parameters(static_cast<int>(focus)).unit();
  if (!is_mapped(results, focus))
    return fmt::format("There is no map of {}, since it has no usable reading.", name);

  const ParameterMap& map = results.maps[focus];
  const RasterStatistics values(map.bands[0]);
  const std::string range =
      fmt::format("{} ranges from {} to {} over the {}", name, rounded(values.lowest),
                  with_unit(rounded(values.highest), unit), words.ground);
  if (!map.score) {
    return fmt::format("{}, with a mean uncertainty of {} (1 SD, by the model's own estimate).",
                       range, with_unit(rounded(RasterStatistics(map.bands[1]).mean, 2), unit));
  }
  const std::string sites = scored_sites_text(results);
  return fmt::format("{}, and its map is off by {} {} (RMSE{}).", range,
                     with_unit(rounded(map.score->rmse, 2), unit),
                     sites.empty() ? "from the simulated truth" : "at " + sites,
                     std::isnan(map.score->r2) ? "" : "; R² " + r2_text(map.score->r2));
}

void add_effort(const MissionResults& results, const SurveyWords& words, Summary& summary) {
  const pb::Mission& mission = results.scenario.mission;
  const auto minutes = std::lround(results.record.state().time_s() / 60);
  const auto earlier =
      std::ranges::count(results.screened.entries, kEarlierJournal, &pb::StoredEntry::journal);
  summary.say(fmt::format("{} took {} over {:.2f} km in {} h {:02} min, planned by {} (seed {}).",
                          counted(results.record.members_size(), words.vehicle),
                          counted(results.screened.samples.size() - earlier, "sample"),
                          travelled_m(results) / 1000, minutes / 60, minutes % 60,
                          mission.planner().name(), mission.seed()));
  if (earlier > 0) summary.say(fmt::format("The mission began with {} more.", earlier));
}

void add_parameters(const MissionResults& results, Summary& summary) {
  Summary::Rows table{{"parameter", "unit", "readings used", "lowest", "mean", "highest",
                       "uncertainty", "RMSE", "R²", "coverage"}};
  Summary findings;
  for (std::size_t i = 0; i < results.maps.size(); ++i) {
    const pb::Parameter& parameter = results.scenario.mission.parameters(static_cast<int>(i));
    const ParameterMap& map = results.maps[i];
    Summary::Row& row =
        table.emplace_back(Summary::Row{parameter.name(), unit_text(parameter.unit()),
                                        std::to_string(results.models[i]->summary().readings)});
    map.findings.add_to(findings, parameter.name());
    if (!is_mapped(results, i)) continue;
    const RasterStatistics values(map.bands[0]);
    row.insert(row.end(), {rounded(values.lowest), rounded(values.mean), rounded(values.highest),
                           rounded(RasterStatistics(map.bands[1]).mean, 2)});
    if (const auto& score = map.score) {
      row.insert(row.end(),
                 {rounded(score->rmse), r2_text(score->r2), percent_text(score->coverage)});
    }
  }
  summary.table(std::move(table));
  if (const std::string sites = scored_sites_text(results); !sites.empty())
    summary.say(fmt::format("The scores are at {}.", sites));
  summary.append(findings);
}

void warn_of_made_up_readings(const MissionResults& results, Summary& summary) {
  std::set<std::string_view> sources;
  for (const Sample& sample : results.screened.samples) sources.insert(sample.source);
  bool has_real = false;
  std::vector<std::string_view> simulated;
  for (const pb::Member& member : results.record.members()) {
    if (!sources.contains(member.name())) continue;
    if (member.report().simulated() || member.report().native()) {
      simulated.emplace_back(member.name());
    } else {
      has_real = has_real || member.report().real();
    }
  }
  if (!has_real || simulated.empty()) return;
  constexpr std::size_t kMaxNamed = 10;
  const std::size_t named = std::min(simulated.size(), kMaxNamed);
  summary.warn(fmt::format(
      "The maps mix real readings with made-up ones, from {}{}. To map the real ones alone, give "
      "the other rows of samples.csv to `flotilla map`.",
      fmt::join(std::span(simulated).first(named), ", "),
      named < simulated.size() ? fmt::format(" and {} more", simulated.size() - named) : ""));
}

}  // namespace

Summary summary_of(const MissionResults& results, UnreachedWater unreached) {
  const SurveyWords words(results.scenario);
  Summary summary;
  summary.say(answer(results, words));
  if (results.time_s != results.last_sample_s) {
    summary.warn(fmt::format("The maps are for mission time {}, and rest on all the readings.",
                             clock_text(results.time_s)));
  }
  warn_of_made_up_readings(results, summary);
  add_effort(results, words, summary);
  add_parameters(results, summary);
  if (!results.tracks.empty()) summary.warn(describe(unreached, words));
  if (const FleetLinkUse link(results.record);
      results.scenario.mission.has_radio() && link.boat_s > 0) {
    summary.say(fmt::format(
        "The radio carried {:.0f} kB, {:.1f} bytes a second a boat. Boats were out of contact for "
        "{:.0f}% of their time.",
        link.bytes / 1000, link.bytes_per_boat_s(), 100 * link.out_of_contact_s / link.boat_s));
  }
  const auto flagged = std::ranges::count_if(results.screened.flags,
                                             [](const auto& flags) { return !flags.empty(); });
  if (flagged > 0) {
    summary.say(fmt::format("Flagged readings in {} are kept out of the maps.",
                            counted(flagged, "sample")));
  }
  if (!results.scenario.water().spec().origin)
    summary.say("The map has no georeference, so positions are local metres, not lon and lat.");
  return summary;
}

void add_verdict(const Verdict& verdict, Summary& summary) {
  std::vector<std::string> failures;
  for (const Check& check : verdict) {
    if (check.passed) {
      summary.say(to_text({check}));
    } else {
      summary.warn(to_text({check}));
      failures.push_back(check.name);
    }
  }
  if (failures.empty()) return;
  Summary opening;
  opening.warn(fmt::format("The mission failed {} of {}: {}.", counted(failures.size(), "check"),
                           verdict.size(), fmt::join(failures, ", ")));
  summary.prepend(opening);
}

std::string scored_sites_text(const MissionResults& results) {
  const std::size_t count = results.truth ? results.truth->scored_sites().size() : 0;
  if (count == 0) return "";
  const pb::SiteSettings& sites = results.scenario.mission.sites();
  if (sites.held_out_share() > 0) return counted(count, "held-out site");
  if (sites.calibration_share() > 0) return counted(count, "calibration site");
  return "all " + counted(count, "site");
}

double travelled_m(const MissionResults& results) {
  double total_m = 0;
  for (const Track& track : results.tracks) total_m += sailed_m(track, HUGE_VAL);
  return total_m;
}

}  // namespace flotilla
