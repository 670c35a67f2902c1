#pragma once

#include <functional>
#include <memory>

#include "actors/runtime/machine.hpp"
#include "core/clock.hpp"

namespace flotilla {

/// A supervised actor's mailbox. It outlives restarts of the machine behind it.
class Mailbox {
 public:
  /// Past this many waiting messages, those from the network are dropped; senders repeat them.
  static constexpr int kLimit = 100'000;

  virtual ~Mailbox() = default;
  virtual void post(Message message) = 0;
};

struct ActorSpec {
  std::string address;
  MachineFactory make;
  bool blocks = false;  ///< It computes or waits for long, so it gets a thread of its own.
};

/// The CAF actor system, on threads and the wall clock or on one thread in virtual time.
class Host {
 public:
  enum class Time { kReal, kVirtual };
  using Dispatch = std::function<void(Message)>;

  explicit Host(Time time);
  ~Host();

  [[nodiscard]] const Clock& clock() const;

  /// Runs the machine in an actor under a Supervisor, and hands its messages to `dispatch`.
  std::shared_ptr<Mailbox> spawn(ActorSpec spec, Dispatch dispatch);
  void after(double delay_s, std::function<void()> action);

  /// Returns false if virtual time runs out of events first.
  bool run_until(const std::function<bool()>& done);
  /// The most messages that have waited in one mailbox.
  [[nodiscard]] int deepest_mailbox() const;
  /// Ends every actor, and waits for them.
  void stop();

 private:
  struct System;
  std::unique_ptr<System> system_;
};

}  // namespace flotilla
