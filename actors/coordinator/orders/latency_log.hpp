#pragma once

#include <algorithm>
#include <vector>

#include "messages/fleet.pb.h"

namespace flotilla {

/// Totals for all time, and quantiles over the most recent waits.
class LatencyLog {
 public:
  void add(double wait_s) {
    if (recent_s_.size() < kKept) recent_s_.emplace_back();
    recent_s_[count_++ % kKept] = wait_s;
    sum_s_ += wait_s;
  }

  [[nodiscard]] pb::Status::Latency summary() const {
    pb::Status::Latency latency;
    latency.set_count(count_);
    latency.set_sum_s(sum_s_);
    if (count_ == 0) return latency;
    std::vector<double> sorted_s = recent_s_;
    std::ranges::sort(sorted_s);
    latency.set_median_s(sorted_s[sorted_s.size() / 2]);
    latency.set_p99_s(sorted_s[sorted_s.size() * 99 / 100]);
    return latency;
  }

 private:
  static constexpr std::size_t kKept = 16'384;
  std::vector<double> recent_s_;
  std::uint64_t count_ = 0;
  double sum_s_ = 0;
};

}  // namespace flotilla
