#include "app/shell/interrupts.hpp"

#include <atomic>
#include <csignal>

namespace flotilla {
namespace {

std::atomic<bool> interrupt_seen = false;

void on_interrupt(int number) {
  interrupt_seen = true;
  std::signal(number, SIG_DFL);
}

}  // namespace

Interrupted catch_interrupts() {
  if (!interrupt_seen) {
    std::signal(SIGINT, on_interrupt);
    std::signal(SIGTERM, on_interrupt);
  }
  return [] { return interrupt_seen.load(); };
}

}  // namespace flotilla
