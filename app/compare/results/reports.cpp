#include "app/compare/results/reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/compare/results/plot.hpp"
#include "app/compare/results/tables.hpp"
#include "app/compare/results/verdict_text.hpp"
#include "app/outputs/text/quantities.hpp"
#include "app/pictures/svg.hpp"
#include "app/web/report.hpp"

namespace flotilla::compare {
namespace {

/// Less those that no trial has, and those that only describe and are zero throughout.
std::vector<MeasureInfo> shown_measures(const Trials& trials) {
  std::vector<MeasureInfo> shown;
  for (const std::string& name : measure_names(trials)) {
    const MeasureInfo measure = describe_measure(name);
    const auto shows = [&](const auto& entry) {
      const Measures& measures = entry.second.measures;
      return measures.contains(name) && (measure.is_score() || measures.at(name) != 0);
    };
    if (std::ranges::any_of(trials, shows)) shown.push_back(measure);
  }
  return shown;
}

template <class Text>
std::string with_interval(const Estimate& estimate, const Text& text) {
  if (std::isnan(estimate.low)) return text(estimate.value);
  return fmt::format("{} [{}, {}]", text(estimate.value), text(estimate.low), text(estimate.high));
}

/// The score that names the winner comes first.
Summary::Rows score_table(const CaseSummary& summary, std::vector<MeasureInfo> measures) {
  std::erase_if(measures, [](const MeasureInfo& measure) { return !measure.is_score(); });
  std::ranges::stable_partition(measures,
                                [&](const MeasureInfo& one) { return one.name == summary.score; });
  const auto signed_text = [](double value) { return (value > 0 ? "+" : "") + rounded(value, 2); };
  Summary::Rows table{{"score", "planner", "mean [95%]", "difference [95%]",
                       "against " + summary.planners[0].planner}};
  for (const MeasureInfo& measure : measures) {
    const auto possible = [&](double value) {
      return measure_text(measure, std::clamp(value, measure.least(), measure.most()));
    };
    std::string label = measure.name;
    for (const PlannerSummary& one : summary.planners) {
      if (std::isnan(one.mean(measure.name))) continue;
      Summary::Row& row =
          table.emplace_back(Summary::Row{std::exchange(label, ""), one.planner,
                                          with_interval(one.means.at(measure.name), possible)});
      if (one.contrasts.empty()) continue;
      const Contrast& contrast = one.contrasts.at(measure.name);
      const bool is_tested = contrast.outcome() != Contrast::Outcome::kUntested;
      row.push_back(with_interval(
          is_tested ? contrast.difference : Estimate{contrast.difference.value}, signed_text));
      row.push_back(verdict_text(contrast));
    }
  }
  return table;
}

/// In tables that are narrow enough to print.
void add_means(const CaseSummary& summary, const std::vector<MeasureInfo>& measures,
               Summary& text) {
  constexpr std::size_t kMostColumns = 9;
  std::vector<Summary::Rows> tables;
  const auto add_column = [&](const std::string& name, const auto& cell_of) {
    if (tables.empty() || tables.back()[0].size() == kMostColumns) {
      Summary::Rows& table = tables.emplace_back(Summary::Rows{{"planner"}});
      for (const PlannerSummary& one : summary.planners) table.push_back({one.planner});
    }
    tables.back()[0].push_back(name);
    for (std::size_t i = 0; i < summary.planners.size(); ++i)
      tables.back()[i + 1].push_back(cell_of(summary.planners[i]));
  };
  add_column("trials", [](const PlannerSummary& one) {
    return fmt::format("{}{}", one.trials,
                       one.failures > 0 ? fmt::format(" ({} failed)", one.failures) : "");
  });
  for (const MeasureInfo& measure : measures) {
    if (measure.is_score()) continue;
    add_column(measure.name, [&](const PlannerSummary& one) {
      return measure_text(measure, one.mean(measure.name));
    });
  }
  for (Summary::Rows& table : tables) text.table(std::move(table));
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

Summary opening(const Design& design, const Trials& trials,
                std::span<const CaseSummary> summaries) {
  Summary text;
  text.say((summaries.size() > 1 ? "Over all cases: " : "") + winner_text(summaries.back()));
  const std::size_t wanted = design.cases().size() * design.planners.size() * design.seeds;
  const std::size_t finished =
      std::ranges::count_if(trials, [](const auto& entry) { return entry.second.failure.empty(); });
  if (finished < wanted) {
    text.warn(
        fmt::format("Only {} of the {} trials have a result, and the means leave out the rest.",
                    finished, wanted));
  }
  warn_of_doubts(design, summaries, text);
  for (const std::string& line : first_failures_and_warnings(trials)) text.warn(line);
  if (!design.setup.empty()) text.say("Set-up: " + design.setup);
  text.say(
      fmt::format("{}. On a seed, all planners meet the same fields, starts and noise. Every "
                  "verdict is a paired "
                  "t-test at 95%, and a winner must beat each other planner by it.",
                  design.seeds == 1 ? fmt::format("Seed {}", design.first_seed)
                                    : fmt::format("Seeds {} to {}", design.first_seed,
                                                  design.first_seed + design.seeds - 1)));
  return text;
}

Summary::Rows definitions(const std::vector<MeasureInfo>& measures) {
  Summary::Rows table{{"measure", "better", "definition"}};
  for (const MeasureInfo& measure : measures) {
    const char* better = measure.is_more_better() ? "higher" : "lower";
    if (!measure.definition.empty())
      table.push_back({measure.name, measure.is_score() ? better : "", measure.definition});
  }
  return table;
}

}  // namespace

Result<std::string> write_reports(const std::filesystem::path& folder, const Design& design,
                                  const Trials& trials, std::span<const CaseSummary> summaries,
                                  PictureFormats formats) {
  formats.svg = true;
  Summary text = opening(design, trials, summaries);
  const auto add_plot = [&](const std::string& name, const pictures::LinePlot& plot) {
    const std::string svg = to_svg(plot);
    text.plot(name, svg);
    return pictures::save(svg, folder / "plots", name, formats);
  };
  if (const auto plot = fleet_size_plot(design, summaries))
    FLOTILLA_TRY(add_plot("fleet-size", *plot));
  const std::vector<MeasureInfo> measures = shown_measures(trials);
  for (std::size_t i = 0; i < summaries.size(); ++i) {
    const CaseSummary& summary = summaries[i];
    text.heading(summary.label.empty() ? "Results" : summary.label);
    if (summaries.size() > 1) text.say(winner_text(summary));
    text.table(score_table(summary, measures));
    add_means(summary, measures, text);
    FLOTILLA_TRY(add_plot(fmt::format("error-{}", i + 1), error_plot(design, summary)));
  }
  std::string printed = text.text() + "\n";

  text.heading("What the measures mean");
  text.table(definitions(measures));
  text.say(
      fmt::format("The shared model is {}. Brackets hold 95% confidence intervals over the seeds. "
                  "A difference is "
                  "the planner's score less that of {}, seed by seed; it may be chance if its "
                  "interval holds 0. "
                  "Error is 1 − R² for an R², and otherwise the score itself.",
                  design.shared_model, design.planners.front()));
  if (!design.settings.empty()) {
    text.heading("Settings that all trials share");
    text.code(design.settings);
  }
  FLOTILLA_TRY(write_tables(folder, design, trials, summaries));
  FLOTILLA_TRY(write_summary_report("Planners compared", text, folder / "report.html"));
  return printed;
}

}  // namespace flotilla::compare
