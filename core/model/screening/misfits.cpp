#include "core/model/screening/misfits.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/screening/reference_field.hpp"

namespace flotilla::screening {

using gp::Index;

std::vector<Misfit> find_misfits(std::span<const Track> tracks, const RobustScales& scales,
                                 bool field_changes) {
  const PooledReadings pooled(tracks, scales);
  const auto& [readings, starts] = pooled;
  std::vector<Misfit> misfits;
  double best = -HUGE_VAL;
  for (const gp::Kernel& kernel : misfit_kernels(pooled, scales.radius_m, field_changes)) {
    const ReferenceField whole(kernel, readings);
    ReferenceField rest = whole;
    std::vector<Index> withdrawn;
    for (int runs = 0; runs <= kMaxWildRuns && 3 * std::ssize(withdrawn) < readings.size();
         ++runs) {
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
