#pragma once

#include <functional>
#include <memory>
#include <string>

#include "actors/runtime/machine.hpp"

namespace flotilla {

/// Keeps a machine running: it makes it at the first wake-up, and again whenever it is gone.
/// Every restart goes through here, whether the cause is a bug or an injected crash.
class Supervisor final : public Machine {
 public:
  static constexpr double kStartRetryS = 1;
  /// The pause after a throw doubles from the first to the last, unless the machine ran for longer.
  static constexpr double kFirstBackoffS = 0.1;
  static constexpr double kLastBackoffS = 30;

  /// Start failures are logged unless `expects_failures` says so at the time.
  Supervisor(std::string address, MachineFactory make, std::function<bool()> expects_failures = {});

  void wake(double now_s, Effects& effects) override;
  /// With no machine running, the message is dropped. Senders repeat theirs.
  void receive(Message& message, double now_s, Effects& effects) override;

  /// Destroys the machine, as a crash does. The next wake-up starts another.
  void kill() { machine_.reset(); }
  [[nodiscard]] bool running() const { return machine_ != nullptr; }

 private:
  void start(double now_s);
  template <class Step>
  void guard(double now_s, Effects& effects, const Step& step);

  std::string address_;
  MachineFactory make_;
  std::function<bool()> expects_failures_;
  std::unique_ptr<Machine> machine_;
  double started_s_ = 0;
  double restart_s_ = 0;
  double backoff_s_ = 0;
};

}  // namespace flotilla
