// The only file that knows CAF.
#include "actors/runtime/host.hpp"

#include <atomic>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <caf/send.hpp>
#include <chrono>
#include <mutex>
#include <thread>

#include "actors/runtime/supervisor.hpp"

namespace flotilla {
namespace {

struct Wake {
  double due_s = 0;
};

/// Shared, so that an actor that only reads its message never makes CAF copy it.
struct Action {
  std::shared_ptr<std::function<void()>> run;
};

}  // namespace
}  // namespace flotilla

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(flotilla::Message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(flotilla::Wake)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(flotilla::Action)

namespace flotilla {
namespace {

using Seconds = std::chrono::duration<double>;

/// Rounded up with a little to spare: a timer must never fire before its time.
caf::timespan delay_of(double delay_s) {
  return std::chrono::ceil<caf::timespan>(Seconds(std::clamp(delay_s, 0.0, 1e9) + 1e-6));
}

class HostClock final : public Clock {
 public:
  HostClock(caf::actor_clock& clock, Host::Time time)
      : clock_(clock), zero_(clock.now()), time_(time) {}

  [[nodiscard]] double monotonic_s() const override {
    return Seconds(clock_.now() - zero_).count();
  }
  [[nodiscard]] double utc_s() const override {
    if (time_ == Host::Time::kVirtual) return monotonic_s();
    return Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
  }

 private:
  caf::actor_clock& clock_;
  caf::actor_clock::time_point zero_;
  Host::Time time_;
};

/// One address, and the actor that serves it until the host stops.
class Slot final : public Mailbox {
 public:
  Slot(ActorSpec spec, Host::Dispatch dispatch, const Clock& clock)
      : spec(std::move(spec)), dispatch(std::move(dispatch)), clock(clock) {}

  void post(Message message) override {
    if (waiting >= kLimit && message.peer.link != Peer::kUnspecified) return;
    const std::scoped_lock lock(mutex_);
    if (!actor_) return;
    deepest = std::max<int>(deepest, ++waiting);
    message.queued_s = -clock.monotonic_s();
    caf::anon_send(actor_, std::move(message));
  }

  caf::actor replace_actor(caf::actor actor) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(actor_, std::move(actor));
  }

  const ActorSpec spec;
  const Host::Dispatch dispatch;
  const Clock& clock;
  std::atomic<int> waiting = 0;
  std::atomic<int> deepest = 0;

 private:
  std::mutex mutex_;
  caf::actor actor_;
};

class MachineActor final : public caf::event_based_actor {
 public:
  MachineActor(caf::actor_config& config, Slot* slot)
      : event_based_actor(config), slot_(*slot), supervisor_(slot->spec.address, slot->spec.make) {}

  caf::behavior make_behavior() override {
    wake();
    return {[this](const Wake& timer) {
              if (timer.due_s == due_s_) wake();  // CAF cannot cancel a superseded timer.
            },
            [this](Message& message) { receive(message); }};
  }

  void on_exit() override { supervisor_.kill(); }

 private:
  void wake() {
    due_s_ = kNever;
    supervisor_.wake(slot_.clock.monotonic_s(), effects_);
    apply_effects();
  }

  void receive(Message& message) {
    --slot_.waiting;
    const double now_s = slot_.clock.monotonic_s();
    message.queued_s += now_s;
    supervisor_.receive(message, now_s, effects_);
    apply_effects();
  }

  void apply_effects() {
    for (Message& message : effects_.messages) slot_.dispatch(std::move(message));
    effects_.messages.clear();
    if (effects_.wake_s < due_s_) {
      due_s_ = effects_.wake_s;
      delayed_send(this, delay_of(due_s_ - slot_.clock.monotonic_s()), Wake{due_s_});
    }
    effects_.wake_s = kNever;
  }

  Slot& slot_;
  Supervisor supervisor_;
  Effects effects_;
  double due_s_ = kNever;
};

/// Runs the host's timed actions.
/// A class, since CAF 0.17 dereferences a null pointer to spawn a function with no arguments.
class TimerActor final : public caf::event_based_actor {
 public:
  using event_based_actor::event_based_actor;

  caf::behavior make_behavior() override {
    return {[](const Action& action) { (*action.run)(); }};
  }
};

}  // namespace

struct Host::System {
  static caf::actor_system_config& configure(caf::actor_system_config& config, Time time) {
    const bool real = time == Time::kReal;
    config.set("scheduler.policy", real ? caf::atom("sharing") : caf::atom("testing"));
    // Boats wait for their disks, so a small machine still needs a few threads.
    config.set("scheduler.max-threads", std::max(4U, std::thread::hardware_concurrency()));
    config.set("scheduler.max-throughput", 100);
    config.set("logger.verbosity", caf::atom("quiet"));
    return config;
  }

  explicit System(Time time)
      : time(time),
        actors(configure(config, time)),
        clock(actors.clock(), time),
        timers(actors.spawn<TimerActor>()) {}

  caf::scheduler::test_coordinator& virtual_scheduler() {
    return static_cast<caf::scheduler::test_coordinator&>(actors.scheduler());
  }

  Time time;
  caf::actor_system_config config;
  caf::actor_system actors;
  HostClock clock;
  caf::actor timers;
  std::mutex mutex;
  std::vector<std::shared_ptr<Slot>> slots;
  bool stopped = false;
};

Host::Host(Time time) : system_(std::make_unique<System>(time)) {}

Host::~Host() { stop(); }

const Clock& Host::clock() const { return system_->clock; }

std::shared_ptr<Mailbox> Host::spawn(ActorSpec spec, Dispatch dispatch) {
  auto slot = std::make_shared<Slot>(std::move(spec), std::move(dispatch), system_->clock);
  const std::scoped_lock lock(system_->mutex);
  if (system_->stopped) return slot;
  system_->slots.push_back(slot);
  // A detached actor would escape virtual time.
  slot->replace_actor(slot->spec.blocks && system_->time == Time::kReal
                          ? system_->actors.spawn<MachineActor, caf::detached>(slot.get())
                          : system_->actors.spawn<MachineActor>(slot.get()));
  return slot;
}

void Host::after(double delay_s, std::function<void()> action) {
  caf::actor_clock& timers = system_->actors.clock();
  Action message{std::make_shared<std::function<void()>>(std::move(action))};
  timers.schedule_message(
      timers.now() + delay_of(delay_s), caf::actor_cast<caf::strong_actor_ptr>(system_->timers),
      caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, std::move(message)));
}

bool Host::run_until(const std::function<bool()>& done) {
  if (system_->time == Time::kReal) {
    while (!done()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return true;
  }
  auto& scheduler = system_->virtual_scheduler();
  do {
    scheduler.run();
    if (done()) return true;
  } while (scheduler.trigger_timeout());
  return false;
}

int Host::deepest_mailbox() const {
  const std::scoped_lock lock(system_->mutex);
  int deepest = 0;
  for (const auto& slot : system_->slots) deepest = std::max<int>(deepest, slot->deepest);
  return deepest;
}

void Host::stop() {
  {
    const std::scoped_lock lock(system_->mutex);
    if (std::exchange(system_->stopped, true)) return;
  }
  const auto end = [](const caf::actor& actor) {
    caf::anon_send_exit(actor, caf::exit_reason::kill);
  };
  end(system_->timers);
  for (const auto& slot : system_->slots) end(slot->replace_actor(nullptr));
  if (system_->time == Time::kVirtual) system_->virtual_scheduler().run();
  system_->actors.await_all_actors_done();
  system_->actors.clock().cancel_all();
}

}  // namespace flotilla
