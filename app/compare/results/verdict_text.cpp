#include "app/compare/results/verdict_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/outputs/text/quantities.hpp"

namespace flotilla::compare {
namespace {

using Outcome = Contrast::Outcome;

/// Of the first planner's error beside the second's. Empty if there is no ratio.
std::string ratio_text(const Contrast& contrast) {
  const double ratio = contrast.error_ratio.value;
  if (!std::isfinite(ratio) || ratio <= 0 || ratio == 1) return "";
  const double times = std::max(ratio, 1 / ratio);
  const char* direction = ratio > 1 ? "less" : "more";
  constexpr double kLeastMultiple = 1.1;
  if (times >= kLeastMultiple) return fmt::format("{} times {} error", rounded(times), direction);
  return fmt::format("{}% {} error", rounded(100 * std::abs(1 / ratio - 1), 2), direction);
}

/// Empty unless the planner that spent most of it spent clearly more than the one that spent least.
std::string unequal_effort(const CaseSummary& summary, const std::string& measure,
                           const char* noun) {
  constexpr double kMostFairRatio = 1.1;
  std::vector<std::pair<double, std::string>> spent;
  for (const PlannerSummary& one : summary.planners) {
    if (const double mean = one.mean(measure); !std::isnan(mean))
      spent.emplace_back(mean, one.planner);
  }
  if (spent.size() < 2) return "";
  const auto [least, most] = std::ranges::minmax(spent);
  if (most.first <= kMostFairRatio * least.first) return "";
  return fmt::format("{} {} {} and {} {}{}", most.second, rounded(most.first), noun, least.second,
                     rounded(least.first), summary.label.empty() ? "" : " (" + summary.label + ")");
}

/// Overall or, if it evens out there, in the first case that has it.
std::string unequal_effort(std::span<const CaseSummary> summaries, const std::string& measure,
                           const char* noun) {
  std::string found = unequal_effort(summaries.back(), measure, noun);
  for (const CaseSummary& summary : summaries) {
    if (found.empty()) found = unequal_effort(summary, measure, noun);
  }
  return found;
}

}  // namespace

std::string measure_text(const MeasureInfo& measure, double value) {
  return measure.name.ends_with("r2") ? r2_text(value) : rounded(value);
}

std::string verdict_text(const Contrast& contrast) {
  const std::string ratio = ratio_text(contrast);
  switch (contrast.outcome()) {
    case Outcome::kBetter:
      return ratio.empty() ? "better" : "better: " + ratio;
    case Outcome::kWorse:
      return ratio.empty() ? "worse" : "worse: " + ratio;
    case Outcome::kMayBeChance:
      return "may be chance";
    case Outcome::kEqual:
      return "the same";
    case Outcome::kUntested:
      break;
  }
  return contrast.seeds == 0 ? "no seed in common" : "too few seeds to tell";
}

std::string winner_text(const CaseSummary& summary) {
  const MeasureInfo score = describe_measure(summary.score);
  if (!summary.leader)
    return fmt::format("There is no result, since no trial gave {}.", score.name);
  const PlannerSummary& leader = summary.planners[*summary.leader];
  const std::string best = measure_text(score, leader.mean(score.name));
  if (!summary.rival)
    return fmt::format("{} reached {} {}; no other planner has that score.", leader.planner,
                       score.name, best);

  const PlannerSummary& rival = summary.planners[*summary.rival];
  const std::string scores = fmt::format(
      "{} against {} for {}", best, measure_text(score, rival.mean(score.name)), rival.planner);
  switch (summary.lead.outcome()) {
    case Outcome::kBetter: {
      const std::string ratio = ratio_text(summary.lead);
      return fmt::format("{} wins on {}, with {}{}{}.", leader.planner, score.name, scores,
                         summary.planners.size() > 2 ? ", the next best" : "",
                         ratio.empty() ? "" : ": " + ratio);
    }
    case Outcome::kEqual:
      return fmt::format("There is no winner on {}: {} and {} scored the same, {}.", score.name,
                         leader.planner, rival.planner, best);
    case Outcome::kUntested:
      return fmt::format(
          "There is no winner on {}: {} leads, with {}, but {} cannot rule out chance.", score.name,
          leader.planner, scores, counted(summary.lead.seeds, "seed"));
    case Outcome::kWorse:
    case Outcome::kMayBeChance:
      break;
  }
  return fmt::format("There is no clear winner on {}: {} leads, with {}, but that may be chance.",
                     score.name, leader.planner, scores);
}

void warn_of_doubts(const Design& design, std::span<const CaseSummary> summaries, Summary& text) {
  if (design.seeds == 1) {
    text.warn(
        "One seed is one field, so there are no intervals, and any difference may be chance. "
        "Add more, as with --seeds 1..20.");
  }
  std::set<std::string> winners;
  for (const CaseSummary& summary : summaries) {
    if (summary.lead.outcome() == Outcome::kBetter)
      winners.insert(summary.planners[*summary.leader].planner);
  }
  if (winners.size() > 1)
    text.warn(fmt::format("The winner depends on the case: {} each win some.",
                          fmt::join(winners, " and ")));
  if (const std::string stops = unequal_effort(summaries, "stops", "stops"); !stops.empty()) {
    text.warn(fmt::format(
        "The stops are unequal: on average {}. More readings alone make a better map{}.", stops,
        design.matches_stops ? "" : "; --match-stops holds each planner to the baseline's"));
  }
  if (const std::string metres = unequal_effort(summaries, "distance_m", "m"); !metres.empty())
    text.warn(fmt::format(
        "The distances are unequal: on average {}. The plots compare equal distances.", metres));
}

}  // namespace flotilla::compare
