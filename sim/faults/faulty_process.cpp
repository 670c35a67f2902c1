#include "sim/faults/faulty_process.hpp"

#include <array>

#include "actors/runtime/supervisor.hpp"

namespace flotilla {
namespace {

using pb::Fault;

constexpr std::array kCrashes = {Fault::CRASH, Fault::POWER_CUT, Fault::DISK_WIPE,
                                 Fault::SENSOR_CRASH};
/// Like a socket's buffer: past it, a paused or slow link drops what comes.
constexpr std::size_t kMaxHeldMessages = 4096;
/// A crash that began longer than this before the process did is history.
constexpr double kRecentCrashS = 1;

MachineFactory wrapped(const ActorSpec& spec, const MachineWrapper& wrap) {
  if (!wrap) return spec.make;
  return [spec, wrap]() -> Result<std::unique_ptr<Machine>> {
    return wrap(spec.address, FLOTILLA_TRY(spec.make()));
  };
}

class FaultyProcess final : public Machine {
 public:
  FaultyProcess(const ActorSpec& spec, std::shared_ptr<FaultInjector> injector,
                ProcessTraits traits)
      : injector_(std::move(injector)),
        traits_(std::move(traits)),
        world_(injector_->world),
        rng_(world_.rng("link", spec.address)),
        supervisor_(spec.address, wrapped(spec, traits_.wrap),
                    [this] { return injector_->any(); }) {
    inner_.wake_s = 0;
    for (std::size_t i = 0; i < kCrashes.size(); ++i) {
      crashes_seen_[i] = injector_->count_begun(kCrashes[i], world_.time_s() - kRecentCrashS);
    }
  }

  void wake(double now_s, Effects& effects) override { run(now_s, effects); }

  void receive(Message& message, double now_s, Effects& effects) override {
    if (message.envelope.has_order()) world_.follow(message.envelope.order());
    const bool trusted = message.peer.sender.role == Sender::Role::kTrusted &&
                         message.peer.sender.connection.empty();
    if (message.envelope.has_fault() && trusted) {
      injector_->inject(message.envelope.fault());
    } else if (!injector_->any() && traits_.latency_s == 0 && supervisor_.running()) {
      supervisor_.receive(message, now_s, inner_);
    } else {
      pass_through_link(std::move(message), Fault::PARTITION_IN, now_s + traits_.latency_s,
                        incoming_);
    }
    run(now_s, effects);
  }

 private:
  using Queue = std::multimap<double, Message>;

  void pass_through_link(Message message, Fault::Kind one_way, double due_s, Queue& queue) {
    if (queue.size() >= kMaxHeldMessages && !message.has_payload()) return;
    const pb::Envelope& carried = message.envelope;
    if (carried.has_heartbeat() || carried.has_order() || carried.has_team_readings()) {
      const double time_s = world_.time_s();
      const auto size = [&](Fault::Kind kind) { return injector_->size(kind, time_s); };
      if (injector_->active(Fault::PARTITION, time_s) || injector_->active(one_way, time_s) ||
          rng_.chance(size(Fault::LOSS))) {
        return;
      }
      const auto delay_s = [&] {
        return (size(Fault::DELAY) + rng_.uniform() * size(Fault::REORDER)) / world_.clock().scale;
      };
      if (rng_.chance(size(Fault::DUPLICATE)))
        queue.emplace(due_s + delay_s() + rng_.uniform(), message);
      due_s += delay_s();
    }
    queue.emplace(due_s, std::move(message));
  }

  /// Returns whether the process should be up.
  bool apply_crashes(double time_s) {
    bool up = time_s >= injector_->joins_s();
    for (std::size_t i = 0; i < kCrashes.size() && injector_->any(); ++i) {
      if (kCrashes[i] == Fault::SENSOR_CRASH && !traits_.is_sensor) continue;
      const int begun = injector_->count_begun(kCrashes[i], time_s);
      if (std::exchange(crashes_seen_[i], begun) != begun) {
        supervisor_.kill();
        inner_.wake_s = 0;
        if (traits_.on_crash) traits_.on_crash(kCrashes[i]);
      }
      up = up && !injector_->active(kCrashes[i], time_s);
    }
    return up;
  }

  void run(double now_s, Effects& effects) {
    const double time_s = world_.time_s();
    const bool up = apply_crashes(time_s);
    const bool paused = injector_->active(Fault::PAUSE, time_s) ||
                        (traits_.is_sensor && injector_->active(Fault::SENSOR_PAUSE, time_s));
    if (up && !paused) {
      run_machine(now_s, effects);
    } else if (!supervisor_.running()) {
      incoming_.clear();
    }

    while (!outgoing_.empty() && outgoing_.begin()->first <= now_s) {
      effects.messages.push_back(std::move(outgoing_.extract(outgoing_.begin()).mapped()));
    }
    if (!outgoing_.empty()) effects.wake_at(outgoing_.begin()->first);
    if (injector_->any()) effects.wake_at(world_.clock().when(injector_->next_change_s(time_s)));
  }

  void run_machine(double now_s, Effects& effects) {
    const double own_s = injector_->monotonic_s();
    if (own_s >= inner_.wake_s) {
      inner_.wake_s = kNever;
      supervisor_.wake(own_s, inner_);
    }
    if (!supervisor_.running()) incoming_.clear();
    while (!incoming_.empty() && incoming_.begin()->first <= now_s) {
      supervisor_.receive(incoming_.extract(incoming_.begin()).mapped(), own_s, inner_);
    }
    for (Message& message : inner_.messages) {
      if (message.envelope.has_order()) world_.follow(message.envelope.order());
      if (injector_->any()) {
        pass_through_link(std::move(message), Fault::PARTITION_OUT, now_s, outgoing_);
      } else {
        effects.messages.push_back(std::move(message));
      }
    }
    inner_.messages.clear();
    if (!incoming_.empty()) effects.wake_at(incoming_.begin()->first);
    const double rate = 1 + injector_->size(Fault::CLOCK_DRIFT, world_.time_s());
    effects.wake_at(injector_->any() ? now_s + (inner_.wake_s - own_s) / rate : inner_.wake_s);
  }

  std::shared_ptr<FaultInjector> injector_;
  ProcessTraits traits_;
  World& world_;
  Rng rng_;
  Supervisor supervisor_;
  Effects inner_;
  Queue incoming_;
  Queue outgoing_;
  std::array<int, kCrashes.size()> crashes_seen_{};
};

}  // namespace

ActorSpec with_faults(ActorSpec spec, std::shared_ptr<FaultInjector> injector,
                      ProcessTraits traits) {
  spec.make = [spec, injector = std::move(injector),
               traits = std::move(traits)]() -> Result<std::unique_ptr<Machine>> {
    return std::make_unique<FaultyProcess>(spec, injector, traits);
  };
  return spec;
}

}  // namespace flotilla
