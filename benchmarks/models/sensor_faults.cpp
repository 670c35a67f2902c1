// How much a bad sensor costs a mission's map, over many seeds. docs/results.md has the
// results. Usage: sensor_faults SEEDS CHAOS_SEEDS [FIRST_SEED [KEY=VALUE...]]

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "app/analysis/final_models.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/shell/settings.hpp"
#include "sim/chaos/fault_draw.hpp"
#include "sim/score.hpp"
#include "sim/virtual_mission.hpp"

namespace flotilla {
namespace {

constexpr double kGoodR2 = 0.95;
constexpr double kWrongR2 = 0.5;
constexpr double kConfidentCoverage = 0.8;

using DrawFaults = std::function<std::vector<pb::Fault>(const Scenario&)>;

/// On the first boat, for good, from some time in the first half of the mission. Its size is drawn
/// evenly in the logarithm, and has either sign if `is_signed`.
DrawFaults one_fault(pb::Fault::Kind kind, double least = 0, double most = 0,
                     bool is_signed = false) {
  return [=](const Scenario& scenario) {
    const pb::FleetSettings& fleet = scenario.mission.fleet();
    Rng rng = Rng(scenario.mission.seed()).fork("sensor fault");
    pb::Fault fault;
    fault.set_kind(kind);
    fault.set_target("boat-1");
    fault.set_at_s(rng.chance(0.25) ? 0 : rng.uniform(0, fleet.range_m() / fleet.speed_mps() / 2));
    const double sign = is_signed && rng.chance(0.5) ? -1 : 1;
    if (most > 0) fault.set_size(sign * least * std::pow(most / least, rng.uniform()));
    return std::vector{fault};
  };
}

Result<> print_row(const char* name, Scenario scenario, int first_seed, int seeds,
                   const DrawFaults& draw) {
  const Path places = scenario.water().spread_points(1000);
  double worst_r2 = 1;
  double mean_r2 = 0;
  double readings = 0;
  double flagged = 0;
  int corrected = 0;
  std::vector<int> poor;
  std::vector<int> misleading;
  for (int seed = first_seed; seed < first_seed + seeds; ++seed) {
    scenario.mission.set_seed(seed);
    scenario.mission.clear_faults();
    for (const pb::Fault& fault : draw(scenario)) *scenario.mission.add_faults() = fault;
    VirtualMission mission(scenario);
    const pb::Record record = FLOTILLA_TRY(mission.run());
    const ScreenedSamples screened = screen_samples(record, scenario);
    const double time_s = latest_time_s(screened.samples);
    const Score result = mean_score(FLOTILLA_TRY(fit_models(screened, scenario)),
                                    mission.world().field, places, time_s);
    worst_r2 = std::min(worst_r2, result.r2);
    mean_r2 += result.r2 / seeds;
    readings += static_cast<double>(screened.flags.size());
    for (const std::string& flags : screened.flags) flagged += flags.empty() ? 0 : 1;
    corrected += screened.calibrations[0].errors.empty() ? 0 : 1;
    if (result.r2 <= kGoodR2) poor.push_back(seed);
    if (result.r2 < kWrongR2 && result.coverage < kConfidentCoverage) misleading.push_back(seed);
  }
  fmt::print("| {} | {} | {:.4f} | {:.3f} | {} ({}) | {} ({}) | {:.2f}% | {} |\n", name, seeds,
             mean_r2, worst_r2, poor.size(), fmt::join(poor, " "), misleading.size(),
             fmt::join(misleading, " "), 100 * flagged / readings, corrected);
  return {};
}

Result<> run(const std::vector<std::string>& words) {
  if (words.size() < 2) return invalid("give SEEDS CHAOS_SEEDS [FIRST_SEED [KEY=VALUE...]]");
  const auto seeds = static_cast<int>(FLOTILLA_TRY(parse_number(words[0])));
  const auto chaos_seeds = static_cast<int>(FLOTILLA_TRY(parse_number(words[1])));
  const int first = words.size() > 2 ? static_cast<int>(FLOTILLA_TRY(parse_number(words[2]))) : 1;
  pb::Mission mission;
  mission.mutable_truth()->set_count(1);
  for (std::size_t i = 3; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    FLOTILLA_TRY(set_key(words[i].substr(0, equals), words[i].substr(equals + 1), mission));
  }
  const Scenario scenario = FLOTILLA_TRY(load_scenario(mission, "", Reporter().note));
  fmt::print(
      "| Fault | Seeds | Mean R² | Worst | At most 0.95 (seeds) | Wrong and confident (seeds) | "
      "Flagged | Seeds with a correction |\n|---|---|---|---|---|---|---|---|\n");
  const std::pair<const char*, DrawFaults> rows[] = {
      {"None", [](const Scenario&) { return std::vector<pb::Fault>{}; }},
      {"Stuck", one_fault(pb::Fault::SENSOR_STUCK)},
      {"Spikes of 2 to 100", one_fault(pb::Fault::SENSOR_SPIKE, 2, 100)},
      {"Offset of 0.1 to 30", one_fault(pb::Fault::SENSOR_OFFSET, 0.1, 30, true)},
      {"Drift of 0.1 to 100 an hour", one_fault(pb::Fault::SENSOR_DRIFT, 0.1, 100, true)}};
  for (const auto& [name, draw] : rows) {
    if (seeds > 0) FLOTILLA_TRY(print_row(name, scenario, first, seeds, draw));
  }
  return chaos_seeds > 0 ? print_row("As in `chaos`", scenario, first, chaos_seeds, draw_faults)
                         : Result<>{};
}

}  // namespace
}  // namespace flotilla

int main(int argc, char** argv) {
  const flotilla::Result<> outcome = flotilla::run({argv + 1, argv + argc});
  if (!outcome) fmt::print(stderr, "{}\n", outcome.error().message);
  return outcome ? 0 : 2;
}
