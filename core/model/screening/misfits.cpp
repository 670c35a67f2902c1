#include "core/model/screening/misfits.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/gp/process.hpp"

namespace flotilla::screening {
namespace {

using gp::Index;
using gp::Matrix;
using gp::Row;

constexpr Index kLongestRun = 10;
constexpr int kMostRuns = 14;
// What setting readings aside costs in log probability.
constexpr double kNatsForARun = 3;
constexpr double kNatsForAReading = 2;

/// A Gaussian field of unknown amplitude, from which readings can be withdrawn: each is a rank-one
/// change to the precision matrix (Rasmussen and Williams, 2006, section 5.4.2).
class Field {
 public:
  Field(const gp::Kernel& kernel, const gp::Readings& readings) {
    const Matrix whitening = gp::Process(kernel, readings).whitening();
    precision_ = gp::product(gp::in(whitening.transpose()), gp::in(whitening));
    pulls_ = gp::product(gp::in(readings.values), gp::in(precision_));
    strain_ = pulls_.dot(readings.values);
    for (Index i = 0; i < readings.size(); ++i) log_weight_ += std::log(whitening(i, i));
  }

  [[nodiscard]] const std::vector<Index>& withdrawn() const { return withdrawn_; }
  [[nodiscard]] double amplitude() const { return std::max(strain_, 1e-12) / kept(); }
  [[nodiscard]] double log_probability() const {
    return log_weight_ - kept() / 2 * std::log(amplitude());
  }

  /// The run, as its first reading and length, that eases the strain most for its length.
  [[nodiscard]] std::pair<Index, Index> worst_run(std::span<const Misfit> owners) const {
    std::pair<Index, Index> worst{0, 0};
    double most = 0;
    Eigen::Matrix<double, kLongestRun, kLongestRun, Eigen::RowMajor> factor;
    Eigen::Matrix<double, 1, kLongestRun> whitened;
    for (Index first = 0; first < pulls_.size(); ++first) {
      double eased = 0;
      for (Index k = 0; k < kLongestRun && first + k < pulls_.size(); ++k) {
        if (owners[first + k].track != owners[first].track || precision_(first + k, first + k) <= 0)
          break;
        for (Index j = 0; j <= k; ++j) {
          const double rest =
              precision_(first + k, first + j) - factor.row(k).head(j).dot(factor.row(j).head(j));
          factor(k, j) = j < k ? rest / factor(j, j) : std::sqrt(rest);
        }
        whitened[k] =
            (pulls_[first + k] - factor.row(k).head(k).dot(whitened.head(k))) / factor(k, k);
        eased += whitened[k] * whitened[k];
        const double worth = eased / static_cast<double>(k + 4);
        if (worth > most) most = worth, worst = {first, k + 1};
      }
    }
    return worst;
  }

  void withdraw(Index first, Index count) {
    log_weight_ -= kNatsForARun;
    for (Index i = first; i < first + count; ++i) {
      const Row row = precision_.row(i);
      const double pull = pulls_[i];
      strain_ -= pull * pull / row[i];
      pulls_ -= pull / row[i] * row;
      gp::multiply_add(-1 / row[i], gp::in(row.transpose()), gp::in(row), gp::out(precision_));
      precision_(i, i) = 0;
      log_weight_ -= std::log(row[i]) / 2 + kNatsForAReading;
      withdrawn_.push_back(i);
    }
  }

  /// Each chosen reading's excess over what all the unchosen predict, and that one's variance for a
  /// field of unit amplitude.
  [[nodiscard]] std::pair<Row, Row> excesses(const std::vector<Index>& chosen) const {
    const Matrix whitening = gp::whitener(precision_(chosen, chosen));
    const Matrix covariance = gp::product(gp::in(whitening.transpose()), gp::in(whitening));
    return {gp::product(gp::in(Row(pulls_(chosen))), gp::in(covariance)), covariance.diagonal()};
  }

 private:
  [[nodiscard]] double kept() const {
    return static_cast<double>(pulls_.size() - std::ssize(withdrawn_));
  }

  Matrix precision_;
  Row pulls_;          ///< The precision times the values.
  double strain_ = 0;  ///< The values times that.
  double log_weight_ = 0;
  std::vector<Index> withdrawn_;
};

/// A smooth field, a middling one and a rough one.
std::vector<gp::Kernel> kernels_for(double radius_m) {
  const auto kernel = [&](gp::Family family, double radii, double noise_variance) -> gp::Kernel {
    const double weight = std::pow(radii * radius_m, -2);
    return {{{family, 1, 1, {weight, weight}}}, noise_variance, 1};
  };
  return {kernel(gp::Family::kRationalQuadratic, 1, 1e-4), kernel(gp::Family::kMatern32, 1.2, 2e-3),
          kernel(gp::Family::kMatern12, 1, 0.1)};
}

}  // namespace

std::vector<Misfit> find_misfits(std::span<const Track> tracks, const RobustScales& scales) {
  std::vector<Misfit> all;
  gp::Readings readings{Matrix(2, scales.count), Row(scales.count)};
  for (const Track& track : tracks) {
    for (std::size_t place = 0; place < track.size(); ++place) {
      readings.inputs.col(std::ssize(all)) << track[place].position.x, track[place].position.y;
      readings.values[std::ssize(all)] = (track[place].value - scales.median) / scales.spread;
      all.push_back({&track, place});
    }
  }

  std::vector<Misfit> misfits;
  double best = -HUGE_VAL;
  for (const gp::Kernel& kernel : kernels_for(scales.radius_m)) {
    const Field whole(kernel, readings);
    Field rest = whole;
    for (int runs = 0; runs <= kMostRuns && 3 * rest.withdrawn().size() < all.size(); ++runs) {
      if (rest.log_probability() > best) {
        best = rest.log_probability();
        std::vector<Index> chosen = rest.withdrawn();
        std::ranges::sort(chosen);
        const auto [excesses, variances] = whole.excesses(chosen);
        misfits.resize(chosen.size());
        for (Index i = 0; i < excesses.size(); ++i) {
          misfits[i] = {all[chosen[i]].track, all[chosen[i]].place, scales.spread * excesses[i],
                        scales.spread * std::sqrt(rest.amplitude() * variances[i])};
        }
      }
      const auto [first, count] = rest.worst_run(all);
      rest.withdraw(first, count);
    }
  }
  return misfits;
}

}  // namespace flotilla::screening
