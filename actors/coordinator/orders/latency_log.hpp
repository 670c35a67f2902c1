#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "messages/fleet.pb.h"

namespace flotilla {

/// Totals for all time, and quantiles over the waits of the minute up to the latest.
class LatencyLog {
 public:
  void add(double wait_s, double now_s) {
    recent_.push_back({wait_s, now_s});
    while (recent_.size() > kMostKept || recent_.front().ended_s < now_s - kWindowS)
      recent_.pop_front();
    ++count_;
    sum_s_ += wait_s;
  }

  [[nodiscard]] pb::Status::Latency summary() const {
    pb::Status::Latency latency;
    latency.set_count(count_);
    latency.set_sum_s(sum_s_);
    if (count_ == 0) return latency;
    std::vector<double> sorted_s(recent_.size());
    std::ranges::transform(recent_, sorted_s.begin(), &Wait::wait_s);
    std::ranges::sort(sorted_s);
    latency.set_median_s(sorted_s[sorted_s.size() / 2]);
    latency.set_p99_s(sorted_s[sorted_s.size() * 99 / 100]);
    return latency;
  }

 private:
  static constexpr double kWindowS = 60;
  static constexpr std::size_t kMostKept = 16'384;

  struct Wait {
    double wait_s;
    double ended_s;
  };

  std::deque<Wait> recent_;
  std::uint64_t count_ = 0;
  double sum_s_ = 0;
};

}  // namespace flotilla
