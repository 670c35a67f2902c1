// The only file that knows CAF.
#include "actors/runtime/host.hpp"

#include <atomic>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <caf/send.hpp>
#include <chrono>
#include <map>
#include <mutex>
#include <thread>

namespace flotilla {
namespace {

struct Wake {
  double due_s = 0;
};

/// Shared, so that an actor that only reads its message never makes CAF copy it.
struct Action {
  std::shared_ptr<std::function<void()>> run;
};

class Slot;
struct Start {
  std::shared_ptr<Slot> slot;
};

}  // namespace
}  // namespace flotilla

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(flotilla::Message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(flotilla::Wake)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(flotilla::Action)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(flotilla::Start)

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

/// One supervised address, and the actor that serves it at present.
class Slot final : public Mailbox {
 public:
  Slot(ActorSpec spec, Host::Dispatch dispatch, const Clock& clock)
      : spec(std::move(spec)), dispatch(std::move(dispatch)), clock(clock) {}

  void post(Message message) override {
    if (waiting >= kLimit && message.peer.link != Peer::kUnspecified) return;
    const std::scoped_lock lock(mutex_);
    if (!actor_) return;
    ++waiting;
    message.queued_s = -clock.monotonic_s();
    caf::anon_send(actor_, std::move(message));
  }

  caf::actor replace_actor(caf::actor actor) {
    const std::scoped_lock lock(mutex_);
    waiting = 0;
    return std::exchange(actor_, std::move(actor));
  }

  const ActorSpec spec;
  const Host::Dispatch dispatch;
  const Clock& clock;
  std::atomic<int> waiting = 0;
  double started_s = 0;
  double backoff_s = 0;

 private:
  std::mutex mutex_;
  caf::actor actor_;
};

class MachineActor final : public caf::event_based_actor {
 public:
  MachineActor(caf::actor_config& config, Slot* slot) : event_based_actor(config), slot_(*slot) {}

  caf::behavior make_behavior() override {
    set_exception_handler([this](std::exception_ptr& thrown) {
      try {
        std::rethrow_exception(thrown);
      } catch (const std::exception& error) {
        report(error.what());
      }
      return caf::error(caf::sec::runtime_error);
    });
    auto made = slot_.spec.make();
    if (!made) {
      report(made.error().message);
      quit(caf::sec::runtime_error);
      return {};
    }
    machine_ = std::move(*made);
    wake();
    return {[this](const Wake& timer) {
              if (timer.due_s == due_s_) wake();  // CAF cannot cancel a superseded timer.
            },
            [this](Message& message) { receive(message); }};
  }

  void on_exit() override { machine_.reset(); }

 private:
  void report(const std::string& cause) const {
    fmt::print(stderr, "{} failed, and will be restarted: {}\n", slot_.spec.address, cause);
  }

  void wake() {
    due_s_ = kNever;
    machine_->wake(slot_.clock.monotonic_s(), effects_);
    apply_effects();
  }

  void receive(Message& message) {
    --slot_.waiting;
    const double now_s = slot_.clock.monotonic_s();
    message.queued_s += now_s;
    machine_->receive(message, now_s, effects_);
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
  std::unique_ptr<Machine> machine_;
  Effects effects_;
  double due_s_ = kNever;
};

}  // namespace

struct Host::System {
  /// Restarts each actor that dies, and runs the host's timed actions.
  class Supervisor final : public caf::event_based_actor {
   public:
    Supervisor(caf::actor_config& config, System* host) : event_based_actor(config), host_(*host) {}

    caf::behavior make_behavior() override {
      set_down_handler([this](const caf::down_msg& down) {
        const std::shared_ptr<Slot> slot = std::move(watched_.extract(down.source.id()).mapped());
        const bool ran_well = host_.clock.monotonic_s() - slot->started_s > kLongestBackoffS;
        slot->backoff_s = std::clamp(ran_well ? 0 : 2 * slot->backoff_s, 0.1, kLongestBackoffS);
        slot->replace_actor(nullptr);
        delayed_send(this, delay_of(slot->backoff_s), Start{slot});
      });
      return {[](const Action& action) { (*action.run)(); },
              [this](const Start& start) { watch(start.slot, host_.start(*start.slot)); },
              [this](const Start& start, const caf::actor& actor) { watch(start.slot, actor); }};
    }

   private:
    static constexpr double kLongestBackoffS = 30;

    void watch(const std::shared_ptr<Slot>& slot, const caf::actor& actor) {
      if (!actor) return;
      watched_[actor.id()] = slot;
      monitor(actor);
    }

    System& host_;
    std::map<caf::actor_id, std::shared_ptr<Slot>> watched_;
  };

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
        supervisor(actors.spawn<Supervisor>(this)) {}

  caf::actor start(Slot& slot) {
    const std::scoped_lock lock(mutex);
    if (stopped) return nullptr;
    slot.started_s = clock.monotonic_s();
    // A detached actor would escape virtual time.
    caf::actor actor = slot.spec.blocks && time == Time::kReal
                           ? actors.spawn<MachineActor, caf::detached>(&slot)
                           : actors.spawn<MachineActor>(&slot);
    slot.replace_actor(actor);
    return actor;
  }

  caf::scheduler::test_coordinator& virtual_scheduler() {
    return static_cast<caf::scheduler::test_coordinator&>(actors.scheduler());
  }

  Time time;
  caf::actor_system_config config;
  caf::actor_system actors;
  HostClock clock;
  caf::actor supervisor;
  std::mutex mutex;
  std::vector<std::shared_ptr<Slot>> slots;
  bool stopped = false;
};

Host::Host(Time time) : system_(std::make_unique<System>(time)) {}

Host::~Host() { stop(); }

const Clock& Host::clock() const { return system_->clock; }

std::shared_ptr<Mailbox> Host::spawn(ActorSpec spec, Dispatch dispatch) {
  auto slot = std::make_shared<Slot>(std::move(spec), std::move(dispatch), system_->clock);
  {
    const std::scoped_lock lock(system_->mutex);
    system_->slots.push_back(slot);
  }
  caf::anon_send(system_->supervisor, Start{slot}, system_->start(*slot));
  return slot;
}

void Host::after(double delay_s, std::function<void()> action) {
  caf::actor_clock& timers = system_->actors.clock();
  Action message{std::make_shared<std::function<void()>>(std::move(action))};
  timers.schedule_message(
      timers.now() + delay_of(delay_s), caf::actor_cast<caf::strong_actor_ptr>(system_->supervisor),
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

void Host::stop() {
  {
    const std::scoped_lock lock(system_->mutex);
    if (std::exchange(system_->stopped, true)) return;
  }
  const auto end = [](const caf::actor& actor) {
    caf::anon_send_exit(actor, caf::exit_reason::kill);
  };
  end(system_->supervisor);
  for (std::size_t i = 0;; ++i) {  // An actor that is still running may yet add a slot.
    const std::scoped_lock lock(system_->mutex);
    if (i == system_->slots.size()) break;
    end(system_->slots[i]->replace_actor(nullptr));
  }
  if (system_->time == Time::kVirtual) system_->virtual_scheduler().run();
  system_->actors.await_all_actors_done();
  system_->actors.clock().cancel_all();
}

}  // namespace flotilla
