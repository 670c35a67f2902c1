#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "drivers/outside_planner/offered_planner.hpp"

namespace flotilla {
class Dialogue;
}

namespace flotilla::python {

/// Runs missions on other threads, and hands their planners' requests to the one thread that owns
/// this. So Python code runs only where it was called: its exceptions, debugger and Ctrl-C work as
/// usual, and no mission ever waits for the interpreter's lock.
class Job {
 public:
  /// A planner that is waiting for its plan.
  struct Question {
    const PlanRequest& request;
    std::uint64_t seed = 0;
    std::size_t function = 0;  ///< The number of its offer, from 0.
    std::thread::id thread;    ///< A thread runs one mission at a time.
    Dialogue& dialogue;
    std::optional<Result<Plan>> answer = {};
  };

  Job() = default;
  ~Job() { stop(); }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// Returns the `planner.function` under which a mission's requests come here.
  std::string offer(const std::string& name);

  /// Stops any earlier work first.
  void start(std::function<Result<>(std::stop_token)> work);
  /// Fails every question, and waits for the work to end.
  void stop();

  /// The oldest open question. Null once the work has ended, or if there is none in time.
  Question* wait(std::chrono::duration<double> timeout);
  /// Closes that question.
  void answer(Result<Plan> plan);
  /// None until the work has ended.
  [[nodiscard]] std::optional<Result<>> outcome() const;

 private:
  class Relay;
  Result<Plan> ask(Question question);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Question*> questions_;
  std::optional<Result<>> outcome_;
  bool is_stopping_ = false;
  std::list<OfferedPlanner> offers_;
  std::jthread worker_;
};

}  // namespace flotilla::python
