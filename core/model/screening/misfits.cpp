#include "core/model/screening/misfits.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/screening/reference_field.hpp"

namespace flotilla::screening {
namespace {

using gp::Index;

constexpr int kMaxRuns = 14;

/// A smooth field, a middling one and a rough one.
std::vector<gp::Kernel> kernels_for(double radius_m) {
  return {reference_kernel(gp::Family::kRationalQuadratic, radius_m, 1e-4),
          reference_kernel(gp::Family::kMatern32, 1.2 * radius_m, 2e-3),
          reference_kernel(gp::Family::kMatern12, radius_m, 0.1)};
}

}  // namespace

std::vector<Misfit> find_misfits(std::span<const Track> tracks, const RobustScales& scales,
                                 bool field_changes) {
  const auto [readings, starts] = PooledReadings(tracks, scales);
  std::vector<Misfit> misfits;
  double best = -HUGE_VAL;
  std::vector<gp::Kernel> kernels = kernels_for(scales.radius_m);
  if (const double span_s = duration_s(readings); field_changes && span_s > 0) {
    for (gp::Kernel& kernel : changing_kernels(scales.radius_m, span_s))
      kernels.push_back(std::move(kernel));
  }
  for (const gp::Kernel& kernel : kernels) {
    const ReferenceField whole(kernel, readings);
    ReferenceField rest = whole;
    std::vector<Index> withdrawn;
    for (int runs = 0; runs <= kMaxRuns && 3 * std::ssize(withdrawn) < readings.size(); ++runs) {
      if (rest.log_evidence() > best) {
        best = rest.log_evidence();
        std::ranges::sort(withdrawn);
        gp::Matrix patterns = gp::Matrix::Zero(std::ssize(withdrawn), readings.size());
        for (Index i = 0; i < patterns.rows(); ++i) patterns(i, withdrawn[i]) = 1;
        const auto [excesses, covariance] = whole.sizes_of(patterns);
        misfits.clear();
        for (Index i = 0; i < excesses.size(); ++i) {
          const auto start = std::prev(std::ranges::upper_bound(starts, withdrawn[i]));
          misfits.push_back({&tracks[start - starts.begin()],
                             static_cast<std::size_t>(withdrawn[i] - *start),
                             scales.spread * excesses[i],
                             scales.spread * std::sqrt(rest.amplitude() * covariance(i, i))});
        }
      }
      const Stretch run = rest.worst_run(starts);
      rest.withdraw(run);
      for (Index i = 0; i < run.count; ++i) withdrawn.push_back(run.first + i);
    }
  }
  return misfits;
}

}  // namespace flotilla::screening
