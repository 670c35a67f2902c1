#include "app/compare/results/summary.hpp"

#include <algorithm>
#include <functional>

#include "app/compare/results/measure_info.hpp"

namespace flotilla::compare {
namespace {

/// A number from a trial, or NaN if it has none.
using Metric = std::function<double(const Trial&)>;

Metric measure(const std::string& name) {
  return [name](const Trial& trial) {
    const auto found = trial.measures.find(name);
    return found == trial.measures.end() ? NAN : found->second;
  };
}

Metric error_of(const Metric& r2) {
  return [r2](const Trial& trial) { return 1 - r2(trial); };
}

/// One planner's trials beside another's, seed by seed.
class Pairing {
 public:
  Pairing(const Design& design, const Trials& trials, const std::vector<std::string>& cases,
          const std::string& first, const std::string& second)
      : by_seed_(design.seeds) {
    for (std::uint64_t i = 0; i < design.seeds; ++i) {
      for (const std::string& label : cases) {
        const auto a = trials.find({label, first, design.first_seed + i});
        const auto b = trials.find({label, second, design.first_seed + i});
        if (a != trials.end() && b != trials.end())
          by_seed_[i].emplace_back(&a->second, &b->second);
      }
    }
  }

  /// For each seed, both planners' means over the cases in which both have the metric.
  [[nodiscard]] std::pair<std::vector<double>, std::vector<double>> values(
      const Metric& read) const {
    std::pair<std::vector<double>, std::vector<double>> both;
    for (const auto& pairs : by_seed_) {
      double first = 0;
      double second = 0;
      int count = 0;
      for (const auto& [a, b] : pairs) {
        if (std::isnan(read(*a) + read(*b))) continue;
        first += read(*a);
        second += read(*b);
        ++count;
      }
      if (count == 0) continue;
      both.first.push_back(first / count);
      both.second.push_back(second / count);
    }
    return both;
  }

  [[nodiscard]] Estimate mean(const Metric& read) const { return mean_of(values(read).first); }

  [[nodiscard]] Contrast contrast(const MeasureInfo& info) const {
    auto [first, second] = values(measure(info.name));
    Contrast contrast{first.size(), paired_difference(first, second), {}, info.is_more_better()};
    if (!info.has_error()) return contrast;
    for (double& value : first) value = info.error(value);
    for (double& value : second) value = info.error(value);
    contrast.error_ratio = paired_ratio(second, first);
    return contrast;
  }

  [[nodiscard]] std::size_t count_if(bool (*holds)(const Trial&)) const {
    std::size_t count = 0;
    for (const auto& pairs : by_seed_) {
      count += std::ranges::count_if(pairs, [&](const auto& pair) { return holds(*pair.first); });
    }
    return count;
  }

 private:
  std::vector<std::vector<std::pair<const Trial*, const Trial*>>> by_seed_;
};

std::vector<PlannerSummary::CurveStep> mean_curve(const Pairing& trials) {
  std::vector<PlannerSummary::CurveStep> curve;
  for (std::size_t step = 0;; ++step) {
    const auto at_step = [step](auto member) -> Metric {
      return [=](const Trial& trial) {
        return step < trial.curve.size() ? trial.curve[step].*member : NAN;
      };
    };
    const double distance_m = trials.mean(at_step(&CurvePoint::distance_m)).value;
    if (std::isnan(distance_m)) return curve;
    const std::vector<double> errors = trials.values(error_of(at_step(&CurvePoint::r2))).first;
    curve.push_back({distance_m, positive_mean_of(errors)});
  }
}

PlannerSummary summarise_planner(const Design& design, const Trials& trials,
                                 const std::vector<std::string>& cases, const std::string& planner,
                                 const std::vector<std::string>& names) {
  const Pairing own(design, trials, cases, planner, planner);
  PlannerSummary summary{
      .planner = planner,
      .trials = own.count_if([](const Trial& trial) { return trial.failure.empty(); }),
      .failures = own.count_if([](const Trial& trial) { return !trial.failure.empty(); }),
      .curve = mean_curve(own)};
  for (const std::string& name : names) summary.means[name] = own.mean(measure(name));
  if (planner == design.planners.front()) return summary;

  const Pairing paired(design, trials, cases, planner, design.planners.front());
  for (const std::string& name : names)
    summary.contrasts[name] = paired.contrast(describe_measure(name));
  return summary;
}

/// The first of the design's scores that every planner with a result has, or else the last.
std::string score_for(const Design& design, const Trials& trials) {
  std::map<std::string, Measures> seen;
  for (const auto& [key, trial] : trials) {
    if (trial.failure.empty())
      seen[key.planner].insert(trial.measures.begin(), trial.measures.end());
  }
  for (const std::string& score : design.scores) {
    if (std::ranges::all_of(seen, [&](const auto& one) { return one.second.contains(score); }))
      return score;
  }
  return design.scores.back();
}

void find_leader(const Design& design, const Trials& trials, const std::vector<std::string>& cases,
                 CaseSummary& summary) {
  const MeasureInfo score = describe_measure(summary.score);
  const auto merit = [&](std::size_t planner) {
    return summary.planners[planner].mean(score.name) * (score.is_more_better() ? 1 : -1);
  };
  std::vector<std::size_t> ranking;
  for (std::size_t planner = 0; planner < summary.planners.size(); ++planner) {
    if (!std::isnan(merit(planner))) ranking.push_back(planner);
  }
  if (ranking.empty()) return;
  std::ranges::stable_sort(ranking, std::greater{}, merit);
  summary.leader = ranking[0];
  for (const std::size_t other : std::span(ranking).subspan(1)) {
    const Contrast lead =
        Pairing(design, trials, cases, design.planners[ranking[0]], design.planners[other])
            .contrast(score);
    const bool is_beaten = lead.outcome() == Contrast::Outcome::kBetter;
    if (summary.rival && is_beaten) continue;
    summary.rival = other;
    summary.lead = lead;
    if (!is_beaten) return;
  }
}

}  // namespace

Contrast::Outcome Contrast::outcome() const {
  // Equal differences, as of a score that is 0 or 1, give t no spread to go by. Six of one sign
  // are the fewest that chance gives less than one time in twenty.
  constexpr std::size_t kFewestEqualDifferences = 6;
  if (seeds < 2) return Outcome::kUntested;
  if (difference.low == 0 && difference.high == 0) return Outcome::kEqual;
  if (difference.low == difference.high && seeds < kFewestEqualDifferences)
    return Outcome::kUntested;
  if (difference.low <= 0 && difference.high >= 0) return Outcome::kMayBeChance;
  return (difference.value > 0) == is_more_better ? Outcome::kBetter : Outcome::kWorse;
}

std::vector<CaseSummary> summarise(const Design& design, const Trials& trials) {
  const std::vector<std::string> names = measure_names(trials);
  const std::string score = score_for(design, trials);
  std::vector<CaseSummary> summaries;
  const auto add = [&](const std::string& label, const std::vector<std::string>& cases) {
    CaseSummary& summary = summaries.emplace_back(CaseSummary{.label = label, .score = score});
    for (const std::string& planner : design.planners) {
      summary.planners.push_back(summarise_planner(design, trials, cases, planner, names));
    }
    find_leader(design, trials, cases, summary);
  };
  std::vector<std::string> labels;
  for (const Case& settings : design.cases()) {
    labels.push_back(label_of(settings));
    add(labels.back(), {labels.back()});
  }
  if (labels.size() > 1) add("all cases", labels);
  return summaries;
}

std::vector<std::string> measure_names(const Trials& trials) {
  std::vector<std::string> names{
      "r2",         "rmse",  "coverage",    "shared_r2", "shared_rmse", "shared_coverage",
      "distance_m", "stops", "decision_ms", "mended"};
  for (const auto& [key, trial] : trials) {
    for (const auto& [name, value] : trial.measures) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

}  // namespace flotilla::compare
