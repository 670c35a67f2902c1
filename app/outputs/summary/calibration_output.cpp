#include <algorithm>
#include <cmath>

#include "app/analysis/final_models.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "app/outputs/text/csv.hpp"
#include "app/outputs/text/quantities.hpp"
#include "drivers/storage/files.hpp"

namespace flotilla {
namespace {

std::string curve_csv(const LearningCurve& curve, const pb::Mission& mission) {
  std::string text = "parameter,samples,r2,mean_absolute_error,mapped\n";
  for (int i = 0; i < mission.parameters_size(); ++i) {
    const auto& mapped = mission.calibration().keep_best() ? curve.best(i) : curve.checks().back();
    for (const LearningCurve::Check& check : curve.checks()) {
      text +=
          fmt::format("{},{},{},{},{:d}\n", csv_text(mission.parameters(i).name()), check.samples,
                      csv_number(check.r2[i]), csv_number(check.mean_error[i]), &check == &mapped);
    }
  }
  return text;
}

Result<> write_calibration(const MissionResults& results, const std::filesystem::path& folder,
                           Conclusions& conclusions) {
  const std::vector<Sample>& samples = results.screened.samples;
  const auto judges = std::ranges::count(samples, true, &Sample::calibration);
  if (judges == 0) {
    std::filesystem::remove(folder / "calibration.csv");
    return {};
  }
  const pb::Mission& mission = results.scenario.mission;
  const LearningCurve curve = FLOTILLA_TRY(learning_curve(samples, results.scenario));
  FLOTILLA_TRY(replace_file(folder / "calibration.csv", curve_csv(curve, mission)));

  const LearningCurve::Check& last = curve.checks().back();
  Summary& summary = conclusions.summary;
  if (std::isnan(last.mean_r2())) {
    summary.say(
        fmt::format("The {} calibration samples are too few or too alike for an R².", judges));
    return {};
  }
  std::string text = fmt::format("{} calibration samples judged the models", judges);
  if (const auto stop_at = curve.stop_at())
    text += fmt::format(", and met the rule for stopping at {} samples", *stop_at);
  summary.say(text + ":");
  Summary::Rows table{
      {"parameter", "best R²", "at samples", fmt::format("R² with all {}", last.samples)}};
  for (int i = 0; i < mission.parameters_size(); ++i) {
    table.push_back({mission.parameters(i).name(), r2_text(curve.best(i).r2[i]),
                     std::to_string(curve.best(i).samples), r2_text(last.r2[i])});
  }
  summary.table(std::move(table));
  return {};
}

const OutputRegistry::Add kAdded({.name = "calibration", .write = write_calibration});

}  // namespace
}  // namespace flotilla
