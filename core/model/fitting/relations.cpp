// Sets the intrinsic coregionalisation model (Goulard and Voltz, 1992) against independent fields,
// by their Bayes factor. The parameters need never have been measured at one place. They are
// joined into groups, the likeliest pair first, since two tracks cross a third more often
// than one does.

#include "core/model/fitting/relations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "core/model/gp/process.hpp"
#include "core/model/inputs/features.hpp"

namespace flotilla {
namespace {

using gp::Index;
using gp::Matrix;
using gp::Row;

constexpr std::size_t kMinReadings = 6;
/// Fewer readings to borrow than this share of its own would add little.
constexpr double kMinBorrowedShare = 0.25;
constexpr std::size_t kMaxTestedReadings = 64;
constexpr std::size_t kMaxLenders = 3;
constexpr double kGrowthBetweenTests = 1.2;
/// The logarithm of the odds of a relation, before any reading. Longer odds gain more from
/// true relations, and lose more to chance ones. benchmarks/models/borrowing.py measures both.
constexpr double kPriorLogOdds = 0.5;
/// A less likely relation would change a map by too little to be worth its fit.
constexpr double kMinProbability = 0.2;
/// Lenders are pooled with each other only if that is more likely than not.
constexpr double kMinPoolProbability = 0.5;
constexpr std::array kCorrelations{0.8, 0.93, 0.985};
/// Of each parameter's unknown mean, in standardised values.
constexpr double kLevelVariance = 10;
/// Between standardised values, the logarithm of the slope is about normal with this deviation. It
/// is tried in steps, up to so many either way.
constexpr double kLogSlopeSd = 0.55;
constexpr double kLogSlopeStep = 0.03;
constexpr int kSlopeSteps = 70;

using Kernels = std::array<gp::Kernel, 6>;

/// From rough fields to smooth ones.
Kernels trial_kernels(double size_m) {
  const auto kernel = [&](gp::Family family, double length, double noise_variance) {
    const double weight = std::pow(length * size_m, -2);
    return gp::Kernel{{{family, 1, 1, {weight, weight}}}, noise_variance};
  };
  using gp::Family;
  return {
      kernel(Family::kMatern12, 0.3, 0.1),           kernel(Family::kMatern12, 0.8, 2e-3),
      kernel(Family::kMatern32, 0.15, 5e-3),         kernel(Family::kMatern32, 0.5, 1e-3),
      kernel(Family::kRationalQuadratic, 0.2, 1e-4), kernel(Family::kRationalQuadratic, 0.4, 1e-4)};
}

/// Parameters that are taken to be related, with their readings on one standardised scale.
struct Group {
  /// Each line leads to that scale. The parameter in question has no `other`.
  struct Member {
    std::optional<std::size_t> other;
    double intercept = 0;
    double slope = 1;
  };

  std::vector<Member> members;
  Matrix places;
  Row values;
  Matrix correlations;  ///< Between the fields of each two readings: exactly 1 for one parameter.
  double common_variance = 1;  ///< The share that all the members have in common.

  [[nodiscard]] Index size() const { return values.size(); }

  void rescale(double intercept, double slope) {
    values = intercept + slope * values.array();
    for (Member& member : members)
      member = {member.other, intercept + slope * member.intercept, slope * member.slope};
  }

  /// False if the values do not vary.
  bool standardise() {
    const Standardisation standard = standardisation(values);
    rescale(-standard.offset / standard.scale, 1 / standard.scale);
    return standard.varies;
  }

  [[nodiscard]] Matrix whitening(const gp::Kernel& kernel) const {
    Matrix covariance =
        kernel.between(gp::in(places), gp::in(places)).array() * correlations.array() +
        kLevelVariance * (correlations.array() == 1).cast<double>();
    covariance.diagonal().array() += kernel.noise_variance;
    return gp::whitener(std::move(covariance));
  }
};

/// An even sample of one parameter's readings. Nothing if they do not vary.
std::optional<Group> group_of(std::span<const Point> positions, std::span<const double> all,
                              std::optional<std::size_t> other) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < all.size(); ++row) {
    if (std::isfinite(all[row] + dot(positions[row], positions[row]))) rows.push_back(row);
  }
  const Index count = std::min(rows.size(), kMaxTestedReadings);
  Group group{{{other}}, Matrix(2, count), Row(count), Matrix::Ones(count, count)};
  for (Index i = 0; i < count; ++i) {
    const std::size_t row = rows[i * rows.size() / count];
    group.places.col(i) << positions[row].x, positions[row].y;
    group.values[i] = all[row];
  }
  return group.standardise() ? std::optional(std::move(group)) : std::nullopt;
}

Row end_to_end(const Row& first, const Row& second) {
  Row both(first.size() + second.size());
  both << first, second;
  return both;
}

/// `correlation` is between what the members of each have in common.
Group merged_group(const Group& a, const Group& b, double correlation) {
  const double common_variance = correlation * std::sqrt(a.common_variance * b.common_variance);
  const Index size = a.size() + b.size();
  Group both{a.members, gp::side_by_side(a.places, b.places), end_to_end(a.values, b.values),
             Matrix::Constant(size, size, common_variance), common_variance};
  both.members.insert(both.members.end(), b.members.begin(), b.members.end());
  both.correlations.topLeftCorner(a.size(), a.size()) = a.correlations;
  both.correlations.bottomRightCorner(b.size(), b.size()) = b.correlations;
  return both;
}

Row whitened(const Matrix& whitening, const Row& values) {
  return gp::product(gp::in(whitening), gp::in(values.transpose())).transpose();
}

/// The likelihood of two groups' values under one covariance, as the second is scaled by a slope.
struct Quadratic {
  double log_weight = 0;  ///< Half the log determinant of the precision.
  double first = 0;       ///< The Mahalanobis distance is first + 2 cross slope + second slope².
  double cross = 0;
  double second = 0;
};

/// A sum of weights that are given by their logarithms, and the means of a line under them.
class Posterior {
 public:
  void add(double log_weight, double intercept = 0, double slope = 0, double correlation = 0) {
    constexpr double kNegligibleNats = 12;
    if (!(log_weight > log_scale_ - kNegligibleNats)) return;
    if (log_weight > log_scale_)
      sums_ *= std::exp(std::exchange(log_scale_, log_weight) - log_weight);
    sums_ += std::exp(log_weight - log_scale_) * Eigen::Array4d(1, intercept, slope, correlation);
  }

  [[nodiscard]] double log_total() const { return log_scale_ + std::log(sums_[0]); }
  [[nodiscard]] double intercept() const { return sums_[1] / sums_[0]; }
  [[nodiscard]] double slope() const { return sums_[2] / sums_[0]; }
  [[nodiscard]] double correlation() const { return sums_[3] / sums_[0]; }

 private:
  double log_scale_ = -HUGE_VAL;
  Eigen::Array4d sums_ = Eigen::Array4d::Zero();
};

/// Whether two groups are related, and how.
class Comparison {
 public:
  Comparison(const Group& a, const Group& b, const Kernels& kernels)
      : first_count_(static_cast<double>(a.size())), second_count_(static_cast<double>(b.size())) {
    weigh_independence(a, b, kernels);
    for (const double correlation : kCorrelations) weigh_relation(a, b, kernels, correlation);
  }

  /// Of a relation with the likelier sign.
  [[nodiscard]] double log_odds() const {
    Posterior others = independent_;
    others.add(std::min(rising_.log_total(), falling_.log_total()));
    return kPriorLogOdds + line().log_total() - others.log_total();
  }
  [[nodiscard]] double probability() const { return 1 / (1 + std::exp(-log_odds())); }

  [[nodiscard]] Group merged(const Group& a, Group b) const {
    b.rescale(line().intercept(), line().slope());
    Group both = merged_group(a, b, line().correlation());
    both.standardise();
    return both;
  }

 private:
  [[nodiscard]] const Posterior& line() const {
    return rising_.log_total() > falling_.log_total() ? rising_ : falling_;
  }

  /// Calls `visit` with each slope of that sign and the log of its prior times its likelihood. The
  /// amplitude is integrated out.
  template <class Visit>
  void for_slopes(const Quadratic& form, double sign, const Visit& visit) const {
    const double growth = std::exp(kLogSlopeStep);
    double slope = sign * std::exp(-kSlopeSteps * kLogSlopeStep);
    for (int step = -kSlopeSteps; step <= kSlopeSteps; ++step, slope *= growth) {
      const double log_slope = step * kLogSlopeStep;
      const double mahalanobis = form.first + slope * (2 * form.cross + slope * form.second);
      visit(slope, form.log_weight + second_count_ * log_slope -
                       (first_count_ + second_count_) / 2 * std::log(mahalanobis) -
                       std::pow(log_slope / kLogSlopeSd, 2) / 2);
    }
  }

  /// Unrelated fields are as likely to share a kernel as to draw their own.
  void weigh_independence(const Group& a, const Group& b, const Kernels& kernels) {
    const auto alone = [&](const Group& group) {
      std::vector<Quadratic> forms;
      for (const gp::Kernel& kernel : kernels) {
        const Matrix whitening = group.whitening(kernel);
        forms.push_back({whitening.diagonal().array().log().sum(),
                         whitened(whitening, group.values).squaredNorm()});
      }
      return forms;
    };
    const std::vector<Quadratic> of_a = alone(a);
    const std::vector<Quadratic> of_b = alone(b);
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      for (std::size_t j = 0; j < kernels.size(); ++j) {
        const double log_prior = std::log(((i == j ? 1.0 : 0.0) + 1.0 / kernels.size()) / 2);
        for_slopes(
            {log_prior + of_a[i].log_weight + of_b[j].log_weight, of_a[i].first, 0, of_b[j].first},
            1, [&](double /*slope*/, double log_weight) { independent_.add(log_weight); });
      }
    }
  }

  void weigh_relation(const Group& a, const Group& b, const Kernels& kernels, double correlation) {
    const double log_prior = -std::log(2.0 * kCorrelations.size());
    const Group both = merged_group(a, b, correlation);
    // Its product with the precision and the values is the gap between the two groups' levels.
    const Row levels = end_to_end(Row::Constant(a.size(), kLevelVariance / a.members.size()),
                                  Row::Constant(b.size(), -kLevelVariance / b.members.size()));
    for (const gp::Kernel& kernel : kernels) {
      const Matrix whitening = both.whitening(kernel);
      const Row of_a = whitened(whitening, end_to_end(a.values, 0 * b.values));
      const Row of_b = whitened(whitening, end_to_end(0 * a.values, b.values));
      const Row of_levels = whitened(whitening, levels);
      const Quadratic form{log_prior + whitening.diagonal().array().log().sum(), of_a.squaredNorm(),
                           of_a.dot(of_b), of_b.squaredNorm()};
      const double gap = of_levels.dot(of_a);
      const double gap_by_slope = of_levels.dot(of_b);
      for (const double sign : {1, -1}) {
        for_slopes(form, sign, [&](double slope, double log_weight) {
          (sign > 0 ? rising_ : falling_)
              .add(log_weight, gap + slope * gap_by_slope, slope, correlation);
        });
      }
    }
  }

  double first_count_;
  double second_count_;
  Posterior independent_;
  Posterior rising_;
  Posterior falling_;
};

/// The parameter in question, then the few others with most to offer it.
std::vector<Group> candidates(const Observations& observations, const Kernels& kernels) {
  const std::span<const double> values = observations.values;
  if (std::ranges::all_of(observations.others, std::ranges::empty)) return {};
  std::vector<std::size_t> gaps;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!std::isfinite(values[row])) gaps.push_back(row);
  }
  const std::size_t readings = values.size() - gaps.size();
  std::vector<std::pair<double, Group>> others;
  for (std::size_t index = 0; index < observations.others.size(); ++index) {
    const std::span<const double> column = observations.others[index];
    if (column.empty()) continue;
    const std::size_t on_offer =
        std::ranges::count_if(gaps, [&](std::size_t row) { return std::isfinite(column[row]); });
    if (std::min(readings, on_offer) < kMinReadings || on_offer < kMinBorrowedShare * readings)
      continue;
    if (auto group = group_of(observations.inputs.positions, column, index))
      others.emplace_back(0, std::move(*group));
  }
  if (others.empty()) return {};
  const std::optional<Group> own = group_of(observations.inputs.positions, values, {});
  if (!own) return {};
  if (others.size() > kMaxLenders) {
    for (auto& [log_odds, other] : others) log_odds = Comparison(*own, other, kernels).log_odds();
    std::ranges::stable_sort(others, std::greater(), [](const auto& one) { return one.first; });
    others.resize(kMaxLenders);
  }
  std::vector<Group> groups{*own};
  for (auto& [log_odds, other] : others) groups.push_back(std::move(other));
  return groups;
}

/// Merges the two groups that are likeliest to be related, if any are likely enough. Returns the
/// probability of that, or 0.
double merge_likeliest(std::vector<Group>& groups, const Kernels& kernels, double min_probability) {
  struct Pair {
    std::size_t a = 0;
    std::size_t b = 0;
    Comparison comparison;
  };
  std::optional<Pair> best;
  for (std::size_t a = 0; a < groups.size(); ++a) {
    const bool is_first_loan = a == 0 && groups[a].members.size() == 1;
    for (std::size_t b = a + 1; b < groups.size(); ++b) {
      const Comparison comparison(groups[a], groups[b], kernels);
      if (comparison.probability() >
              std::max(min_probability, is_first_loan ? 0 : kMinPoolProbability) &&
          (!best || comparison.log_odds() > best->comparison.log_odds())) {
        best = {a, b, comparison};
      }
    }
  }
  if (!best) return 0;
  groups[best->a] = best->comparison.merged(groups[best->a], groups[best->b]);
  groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(best->b));
  return best->comparison.probability();
}

Relations likely_relations(const Observations& observations, double size_m,
                           double min_probability) {
  const Kernels kernels = trial_kernels(size_m);
  std::vector<Group> groups = candidates(observations, kernels);
  if (groups.empty()) return {};

  Relations relations{.rows = observations.values.size()};
  while (const double probability = merge_likeliest(groups, kernels, min_probability)) {
    if (relations.probability == 0 && groups[0].members.size() > 1)
      relations.probability = probability;
  }
  const Group::Member& own = groups[0].members[0];
  for (const Group::Member& member : std::span(groups[0].members).subspan(1)) {
    relations.lenders.push_back(
        {*member.other, (member.intercept - own.intercept) / own.slope, member.slope / own.slope});
  }
  return relations;
}

}  // namespace

Relations find_relations(const Observations& observations, double size_m,
                         const Relations& earlier) {
  const std::size_t rows = observations.values.size();
  const auto is_on_offer = [&](const Relation& lender) {
    return lender.other < observations.others.size() && !observations.others[lender.other].empty();
  };
  if (rows >= earlier.rows && rows < kGrowthBetweenTests * earlier.rows &&
      std::ranges::all_of(earlier.lenders, is_on_offer)) {
    return earlier;
  }
  return likely_relations(observations, size_m, kMinProbability);
}

std::vector<Relation> certain_lenders(const Observations& observations, double size_m) {
  return likely_relations(observations, size_m, Relations::kCertainProbability).lenders;
}

}  // namespace flotilla
