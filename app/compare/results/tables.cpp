#include "app/compare/results/tables.hpp"

#include <fmt/format.h>

#include "app/outputs/text/csv.hpp"
#include "drivers/storage/files.hpp"

namespace flotilla::compare {
namespace {

using Row = std::vector<std::string>;
using Table = std::vector<Row>;  ///< The first row is the heading.

std::string csv(const Table& table) {
  std::string text;
  for (const Row& row : table) text += fmt::format("{}\n", fmt::join(row, ","));
  return text;
}

Table trials_table(const Design& design, const Trials& trials) {
  const std::vector<std::string> names = measure_names(trials);
  Table table{{"planner", "seed"}};
  for (const Axis& axis : design.axes) table[0].push_back(csv_text(axis.key));
  table[0].insert(table[0].end(), names.begin(), names.end());
  table[0].insert(table[0].end(), {"warning", "failure"});
  std::map<std::string, Case> cases;
  for (const Case& settings : design.cases()) cases[label_of(settings)] = settings;
  for (const auto& [key, trial] : trials) {
    Row row{csv_text(key.planner), std::to_string(key.seed)};
    for (const Setting& setting : cases.at(key.case_label)) {
      row.push_back(parse_number(setting.value) ? setting.value : csv_text(setting.value));
    }
    for (const std::string& name : names) {
      row.push_back(trial.measures.contains(name) ? csv_number(trial.measures.at(name)) : "");
    }
    row.insert(row.end(), {csv_text(trial.warning), csv_text(trial.failure)});
    table.push_back(std::move(row));
  }
  return table;
}

std::string csv_estimate(const Estimate& estimate) {
  return fmt::format("{},{},{}", csv_number(estimate.value), csv_number(estimate.low),
                     csv_number(estimate.high));
}

std::pair<Table, Table> summary_and_curve_tables(std::span<const CaseSummary> summaries) {
  Table means{
      {"case,planner,trials,failures,measure,mean,mean_low,mean_high,difference,difference_low,"
       "difference_high,error_ratio,error_ratio_low,error_ratio_high"}};
  Table curves{{"case,planner,distance_m,error,error_low,error_high"}};
  for (const CaseSummary& summary : summaries) {
    for (const PlannerSummary& one : summary.planners) {
      const std::string who = csv_text(summary.label) + "," + csv_text(one.planner);
      for (const auto& [name, mean] : one.means) {
        const Contrast contrast =
            one.contrasts.contains(name) ? one.contrasts.at(name) : Contrast{};
        means.push_back({who, std::to_string(one.trials), std::to_string(one.failures), name,
                         csv_estimate(mean), csv_estimate(contrast.difference),
                         csv_estimate(contrast.error_ratio)});
      }
      for (const auto& [distance_m, error] : one.curve)
        curves.push_back({who, csv_number(distance_m), csv_estimate(error)});
    }
  }
  return {means, curves};
}

}  // namespace

Result<> write_tables(const std::filesystem::path& folder, const Design& design,
                      const Trials& trials, std::span<const CaseSummary> summaries) {
  const auto [means, curves] = summary_and_curve_tables(summaries);
  FLOTILLA_TRY(replace_file(folder / "results.csv", csv(trials_table(design, trials))));
  FLOTILLA_TRY(replace_file(folder / "summary.csv", csv(means)));
  return replace_file(folder / "curves.csv", csv(curves));
}

}  // namespace flotilla::compare
