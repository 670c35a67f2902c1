#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "actors/runtime/timing.hpp"
#include "core/clock.hpp"
#include "core/rng.hpp"
#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_settings.hpp"
#include "sim/faults/schedule.hpp"
#include "sim/world/field.hpp"
#include "sim/world/transponder_channel.hpp"

namespace flotilla {

/// For sets of fault kinds.
constexpr std::uint64_t bit_of(pb::Fault::Kind kind) { return std::uint64_t{1} << kind; }

/// The simulated lake as one process has it: the true field and the true time.
class World {
 public:
  /// Across processes the time `follows` the coordinator's. In virtual time it needs nobody.
  World(std::shared_ptr<const Scenario> scenario, const Clock& host, MissionClock clock,
        bool follows)
      : scenario(std::move(scenario)),
        field(*this->scenario),
        faults(scheduled_faults(this->scenario->mission)),
        host(host),
        transponders(separation_rule(this->scenario->mission).hearing_m,
                     [this] { return time_s(); }),
        clock_(clock),
        follows_(follows) {}

  const std::shared_ptr<const Scenario> scenario;
  const Field field;
  const std::vector<pb::Fault> faults;  ///< Those that are scheduled.
  const Clock& host;
  TransponderChannel transponders;
  /// Bit k is set once a fault of kind k has had its effect on something.
  std::atomic<std::uint64_t> faults_felt = 0;

  [[nodiscard]] MissionClock clock() const {
    if (!follows_) return clock_;
    const std::scoped_lock lock(mutex_);
    return clock_;
  }
  /// Mission time. It never goes back.
  [[nodiscard]] double time_s() const { return clock().at(host.monotonic_s()); }

  void follow(const pb::Order& order) {
    if (!follows_ || !order.has_mission_time_s()) return;
    const std::scoped_lock lock(mutex_);
    const double now_s = host.monotonic_s();
    clock_ = {now_s, std::max(clock_.at(now_s), order.mission_time_s()), order.time_scale()};
  }

  /// A stream of the mission's seed for one purpose of one party.
  [[nodiscard]] Rng rng(std::string_view purpose, std::string_view party) const {
    return Rng(scenario->mission.seed()).fork(purpose).fork(party);
  }

 private:
  mutable std::mutex mutex_;
  MissionClock clock_;
  const bool follows_;
};

}  // namespace flotilla
