#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "core/mission/moving_points.hpp"
#include "core/mission/separation.hpp"

namespace flotilla {

/// The transponder channel that the simulated boats of one process share.
class TransponderChannel {
 public:
  /// `time_s` gives the mission time.
  TransponderChannel(double hearing_m, std::function<double()> time_s)
      : hearing_m_(hearing_m), time_s_(std::move(time_s)), places_(hearing_m) {}

  /// It must not outlive this.
  std::shared_ptr<Transponder> add_transponder(std::uint64_t channel);

 private:
  class Station;

  double hearing_m_;
  std::function<double()> time_s_;
  std::mutex mutex_;
  MovingPoints<const Station*> places_;
  std::deque<std::shared_ptr<Station>> stations_;
};

}  // namespace flotilla
