#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "sim/world/world.hpp"

namespace flotilla {

/// The faults of one boat or of the coordinator, whether scheduled, drawn or injected live.
/// Its hull, sensors, disk and link all look here. It is also that party's faulty clock.
class FaultInjector final : public Clock {
 public:
  static constexpr std::size_t kMaxInjected = 10'000;

  /// It starts with the faults that the mission schedules for `target`.
  FaultInjector(World& world, const std::optional<std::string>& target);

  World& world;

  /// It lasts its full time from now.
  void inject(pb::Fault fault);
  /// Ends those of its faults that are active and have a duration, or could have.
  void heal(const pb::Heal& which);

  [[nodiscard]] bool any() const { return kinds_ != 0; }
  /// Whether it has had, has or will have a fault of that kind.
  [[nodiscard]] bool has(pb::Fault::Kind kind) const { return (kinds_ & bit_of(kind)) != 0; }
  [[nodiscard]] bool has_link_faults() const;
  [[nodiscard]] std::optional<pb::Fault> active(pb::Fault::Kind kind, double time_s) const;
  [[nodiscard]] std::optional<pb::Fault> active(pb::Fault::Kind kind) const {
    return has(kind) ? active(kind, world.time_s()) : std::nullopt;
  }
  /// The size of the active fault of that kind, or zero.
  [[nodiscard]] double size(pb::Fault::Kind kind, double time_s) const;
  [[nodiscard]] int count_begun(pb::Fault::Kind kind, double time_s) const;
  /// Its program has crashed or frozen, and the fault never heals.
  [[nodiscard]] bool is_down_for_good() const;
  /// A boat that is scheduled to join does not exist before this.
  [[nodiscard]] double joins_s() const { return joins_s_; }
  /// The mission time at which a fault next begins or ends.
  [[nodiscard]] double next_change_s(double time_s) const;

  [[nodiscard]] double monotonic_s() const override;
  [[nodiscard]] double utc_s() const override;

 private:
  mutable std::mutex mutex_;
  std::vector<pb::Fault> faults_;
  std::atomic<std::uint64_t> kinds_ = 0;  ///< Of `faults_`, so that most questions need no lock.
  double joins_s_ = 0;
  mutable double read_s_;         ///< When the host's clock was last read,
  mutable double drifted_s_ = 0;  ///< and how far this one had drifted from it.
};

}  // namespace flotilla
