#include "sim/faults/faulty_process.hpp"

#include <vector>

#include "actors/runtime/supervisor.hpp"
#include "messages/mission/faults.hpp"
#include "sim/faults/faulty_channel.hpp"

namespace flotilla {
namespace {

using pb::Fault;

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
        supervisor_(spec.address, wrapped(spec, traits_.wrap), [this] { return injector_->any(); }),
        incoming_(Fault::PARTITION_IN, world_.rng("link in", spec.address)),
        outgoing_(Fault::PARTITION_OUT, world_.rng("link out", spec.address)) {
    inner_.wake_s = 0;
    for (const FaultKind& kind : fault_kinds()) {
      const bool kills = kind.silence == FaultKind::Silence::kKilled ||
                         (traits_.is_sensor && kind.kind == Fault::SENSOR_CRASH);
      if (kills)
        crashes_.push_back(
            {kind.kind, injector_->count_begun(kind.kind, world_.time_s() - kRecentCrashS)});
    }
  }

  void wake(double now_s, Effects& effects) override { run(now_s, effects); }

  void receive(Message& message, double now_s, Effects& effects) override {
    if (message.envelope.has_order()) world_.follow(message.envelope.order());
    const bool trusted = message.peer.sender.role == Sender::Role::kTrusted &&
                         message.peer.sender.connection.empty();
    if (message.envelope.has_fault() && trusted) {
      injector_->inject(message.envelope.fault());
    } else if (message.envelope.has_heal() && trusted) {
      injector_->heal(message.envelope.heal());
    } else if (!injector_->any() && traits_.latency_s == 0 && supervisor_.running()) {
      supervisor_.receive(message, now_s, inner_);
    } else {
      pass(std::move(message), now_s + traits_.latency_s, incoming_);
    }
    run(now_s, effects);
  }

 private:
  void pass(Message message, double due_s, FaultyChannel& channel) {
    const double time_s = world_.time_s();
    channel.send(std::move(message), due_s, world_.clock().scale, [&](Fault::Kind kind) {
      const auto fault = injector_->active(kind, time_s);
      return fault ? strength_of(*fault) : 0;
    });
  }

  /// Returns whether the process should be up.
  bool apply_crashes(double time_s) {
    bool up = time_s >= injector_->joins_s();
    if (!injector_->any()) return up;
    for (auto& [kind, seen] : crashes_) {
      const int begun = injector_->count_begun(kind, time_s);
      if (std::exchange(seen, begun) != begun) {
        supervisor_.kill();
        inner_.wake_s = 0;
        if (traits_.on_crash) traits_.on_crash(kind);
      }
      up = up && !injector_->active(kind, time_s);
    }
    return up;
  }

  void run(double now_s, Effects& effects) {
    const double time_s = world_.time_s();
    const bool up = apply_crashes(time_s);
    const bool paused = injector_->active(Fault::PAUSE, time_s) ||
                        (traits_.is_sensor && injector_->active(Fault::SENSOR_PAUSE, time_s));
    if (up && !paused) {
      run_machine(now_s, time_s, effects);
    } else if (!supervisor_.running()) {
      incoming_.clear();
    }

    while (auto message = outgoing_.receive(now_s)) effects.messages.push_back(std::move(*message));
    effects.wake_at(outgoing_.next_due_s());
    if (injector_->any()) effects.wake_at(world_.clock().when(injector_->next_change_s(time_s)));
  }

  void run_machine(double now_s, double time_s, Effects& effects) {
    const double own_s = injector_->monotonic_s();
    if (own_s >= inner_.wake_s) {
      inner_.wake_s = kNever;
      supervisor_.wake(own_s, inner_);
    }
    if (!supervisor_.running()) incoming_.clear();
    while (auto message = incoming_.receive(now_s)) supervisor_.receive(*message, own_s, inner_);
    for (Message& message : inner_.messages) {
      if (message.envelope.has_order()) world_.follow(message.envelope.order());
      if (injector_->has_link_faults()) {
        pass(std::move(message), now_s, outgoing_);
      } else {
        effects.messages.push_back(std::move(message));
      }
    }
    inner_.messages.clear();
    effects.wake_at(incoming_.next_due_s());
    const double rate = 1 + injector_->size(Fault::CLOCK_DRIFT, time_s);
    effects.wake_at(injector_->any() ? now_s + (inner_.wake_s - own_s) / rate : inner_.wake_s);
  }

  std::shared_ptr<FaultInjector> injector_;
  ProcessTraits traits_;
  World& world_;
  Supervisor supervisor_;
  Effects inner_;
  FaultyChannel incoming_;
  FaultyChannel outgoing_;
  /// Each kind of fault that kills it, and how many of that kind it has seen begin.
  std::vector<std::pair<Fault::Kind, int>> crashes_;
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
