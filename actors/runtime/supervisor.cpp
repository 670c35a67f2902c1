#include "actors/runtime/supervisor.hpp"

#include <spdlog/spdlog.h>

#include <utility>

namespace flotilla {

Supervisor::Supervisor(std::string address, MachineFactory make,
                       std::function<bool()> expects_failures)
    : address_(std::move(address)),
      make_(std::move(make)),
      expects_failures_(std::move(expects_failures)) {}

template <class Step>
void Supervisor::guard(double now_s, Effects& effects, const Step& step) {
  const std::size_t sent_before = effects.messages.size();
  try {
    step();
  } catch (const std::exception& error) {
    spdlog::error("{} failed, and will be restarted: {}", address_, error.what());
    effects.messages.resize(sent_before);  // They came of a state that cannot be trusted.
    machine_.reset();
    const bool ran_well = now_s - started_s_ > kLastBackoffS;
    backoff_s_ = std::clamp(ran_well ? 0 : 2 * backoff_s_, kFirstBackoffS, kLastBackoffS);
    restart_s_ = now_s + backoff_s_;
  }
  if (!machine_) effects.wake_at(restart_s_);
}

void Supervisor::wake(double now_s, Effects& effects) {
  guard(now_s, effects, [&] {
    if (!machine_ && now_s >= restart_s_) start(now_s);
    if (machine_) machine_->wake(now_s, effects);
  });
}

void Supervisor::receive(Message& message, double now_s, Effects& effects) {
  if (machine_) guard(now_s, effects, [&] { machine_->receive(message, now_s, effects); });
}

void Supervisor::start(double now_s) {
  started_s_ = now_s;
  auto made = make_();
  if (made) {
    machine_ = std::move(*made);
    return;
  }
  restart_s_ = now_s + kStartRetryS;
  if (!expects_failures_ || !expects_failures_())
    spdlog::error("{} cannot start, and will keep trying: {}", address_, made.error().message);
}

}  // namespace flotilla
