#include "app/compare/results/reports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/compare/results/plot.hpp"
#include "app/compare/results/summary.hpp"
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

Estimate find_in(const std::map<std::string, Estimate>& estimates, const std::string& name) {
  return estimates.contains(name) ? estimates.at(name) : Estimate{};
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
        means.push_back({who, std::to_string(one.trials), std::to_string(one.failures), name,
                         csv_estimate(mean), csv_estimate(find_in(one.differences, name)),
                         csv_estimate(find_in(one.error_ratios, name))});
      }
      for (const auto& [distance_m, error] : one.curve)
        curves.push_back({who, csv_number(distance_m), csv_estimate(error)});
    }
  }
  return {means, curves};
}

/// With as many digits as suit the measure.
std::string format_measure(const std::string& name, double value) {
  if (std::isnan(value)) return "-";
  if (name.ends_with("r2")) return fmt::format("{:.4f}", value);
  return std::abs(value) >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

/// Measures that are zero throughout, such as a count of failures, are left out.
Table means_table(const CaseSummary& summary, std::vector<std::string> names) {
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::none_of(
        summary.planners, [&](const auto& one) { return std::abs(one.means.at(name).value) > 0; });
  });
  Table table{{"planner", "trials"}};
  table[0].insert(table[0].end(), names.begin(), names.end());
  for (const PlannerSummary& one : summary.planners) {
    const std::string failures = one.failures > 0 ? fmt::format(" ({} failed)", one.failures) : "";
    Row row{one.planner, fmt::format("{}{}", one.trials, failures)};
    for (const std::string& name : names)
      row.push_back(format_measure(name, one.means.at(name).value));
    table.push_back(std::move(row));
  }
  return table;
}

Table paired_table(const CaseSummary& summary) {
  const auto interval = [](fmt::string_view style, const Estimate& estimate) -> std::string {
    const auto number = [&](double value) { return fmt::format(fmt::runtime(style), value); };
    if (std::isnan(estimate.value)) return "-";
    if (std::isnan(estimate.low)) return number(estimate.value);
    return fmt::format("{} [{}, {}]", number(estimate.value), number(estimate.low),
                       number(estimate.high));
  };
  if (summary.planners.size() < 2) return {};
  Table table{{"against " + summary.planners[0].planner, "r2 gain [95%]", "times less error",
               "shared_r2 gain [95%]", "times less error"}};
  for (const PlannerSummary& one : std::span(summary.planners).subspan(1)) {
    Row& row = table.emplace_back(Row{one.planner});
    for (const char* name : {"r2", "shared_r2"}) {
      row.push_back(interval("{:+.4f}", one.differences.at(name)));
      row.push_back(interval("{:.2f}", one.error_ratios.at(name)));
    }
  }
  return table;
}

std::string as_text(const Table& table) {
  std::map<std::size_t, std::size_t> widths;
  for (const Row& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : table) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return table.empty() ? text : text + '\n';
}

std::string as_html(const Table& table) {
  std::string html;
  for (const Row& row : table) {
    const char* tag = html.empty() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
    html += "</tr>\n";
  }
  return table.empty() ? html : "<div><table>" + html + "</table></div>\n";
}

/// For each planner, the first of its failures and of its plans that had to be corrected.
std::vector<std::string> first_failures_and_warnings(const Trials& trials) {
  std::map<std::pair<std::string, bool>, std::string> firsts;
  for (const auto& [key, trial] : trials) {
    const bool has_failed = !trial.failure.empty();
    if (!has_failed && trial.warning.empty()) continue;
    firsts.try_emplace(
        {key.planner, has_failed},
        fmt::format("{} {} on seed {}{}{}: {}", key.planner, has_failed ? "failed" : "was mended",
                    key.seed, key.case_label.empty() ? "" : ", ", key.case_label,
                    has_failed ? trial.failure : trial.warning));
  }
  std::vector<std::string> lines;
  lines.reserve(firsts.size());
  for (const auto& first : firsts) lines.push_back(first.second);
  return lines;
}

std::string page(const Design& design, const std::string& body) {
  return fmt::format(R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Flotilla: planners compared</title>
<style>
body {{ font: 15px/1.5 system-ui, sans-serif; max-width: 80rem; margin: 2rem auto; padding: 0 1rem; }}
div {{ overflow-x: auto; }}
table {{ border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .2rem .6rem; text-align: right; border-bottom: 1px solid #ddd; white-space: nowrap; }}
tr > :first-child {{ text-align: left; white-space: normal; min-width: 10rem; }}
svg {{ max-width: 840px; }}
</style>
<h1>Planners compared</h1>
<p>Seeds {} to {}. On each seed every planner met the same fields, starts and noise. Scores marked
<i>shared</i> map each planner's samples with one model ({}), so they compare paths alone. Coverage is
the share of the water where the 95% interval holds the truth. Distance and stops are the fleet's.
Error is 1 − R². Brackets and bands are 95% confidence intervals over seeds.</p>
{}</html>
)",
                     design.first_seed, design.first_seed + design.seeds - 1,
                     escaped(design.shared_model), body);
}

}  // namespace

Result<std::string> write_reports(const std::filesystem::path& folder, const Design& design,
                                  const Trials& trials, std::span<const CaseSummary> summaries) {
  std::error_code error;
  std::filesystem::create_directories(folder / "plots", error);
  if (error) return failed("{}: {}", (folder / "plots").string(), error.message());
  const std::vector<std::string> names = measure_names(trials);
  std::string text;
  std::string html;
  if (const auto plot = fleet_size_plot(design, summaries)) {
    html = *plot;
    FLOTILLA_TRY(replace_file(folder / "plots" / "fleet-size.svg", *plot));
  }
  for (const CaseSummary& summary : summaries) {
    const Table means = means_table(summary, names);
    const Table paired = paired_table(summary);
    const std::string plot = error_plot(summary);
    if (!summary.label.empty()) {
      text += summary.label + '\n';
      html += fmt::format("<h2>{}</h2>\n", escaped(summary.label));
    }
    text += as_text(means) + as_text(paired);
    html += as_html(means) + as_html(paired) + plot;
    const std::string file = fmt::format("error-{}.svg", &summary - summaries.data() + 1);
    FLOTILLA_TRY(replace_file(folder / "plots" / file, plot));
  }
  for (const std::string& line : first_failures_and_warnings(trials)) {
    text += line + '\n';
    html += fmt::format("<p>{}</p>\n", escaped(line));
  }
  const auto [means, curves] = summary_and_curve_tables(summaries);
  FLOTILLA_TRY(replace_file(folder / "results.csv", csv(trials_table(design, trials))));
  FLOTILLA_TRY(replace_file(folder / "summary.csv", csv(means)));
  FLOTILLA_TRY(replace_file(folder / "curves.csv", csv(curves)));
  FLOTILLA_TRY(replace_file(folder / "report.html", page(design, html)));
  return text;
}

}  // namespace flotilla::compare
