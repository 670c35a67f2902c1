#include "app/python/job.hpp"

#include <utility>

#include "drivers/outside_planner/dialogue.hpp"

namespace flotilla::python {

class Job::Relay final : public Planner {
 public:
  Relay(Job& job, std::size_t function) : job_(job), function_(function) {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    return job_.ask({request, rng(), function_, std::this_thread::get_id(), dialogue_});
  }

 private:
  Job& job_;
  std::size_t function_;
  mutable Dialogue dialogue_;
};

std::string Job::offer(const std::string& name) {
  const auto make = [this, function = offers_.size()] {
    return std::make_unique<Relay>(*this, function);
  };
  return offers_.emplace_back(name, make).name();
}

void Job::start(std::function<Result<>(std::stop_token)> work) {
  stop();
  is_stopping_ = false;
  outcome_.reset();
  worker_ = std::jthread([this, work = std::move(work)](std::stop_token stop) {
    Result<> outcome;
    try {
      outcome = work(std::move(stop));
    } catch (const std::exception& error) {
      outcome = failed("{}", error.what());
    }
    const std::scoped_lock lock(mutex_);
    outcome_ = std::move(outcome);
    changed_.notify_all();
  });
}

void Job::stop() {
  if (!worker_.joinable()) return;
  worker_.request_stop();
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
    questions_.clear();
  }
  changed_.notify_all();
  worker_.join();
}

Job::Question* Job::wait(std::chrono::duration<double> timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [&] { return !questions_.empty() || outcome_; });
  return questions_.empty() ? nullptr : questions_.front();
}

void Job::answer(Result<Plan> plan) {
  {
    const std::scoped_lock lock(mutex_);
    questions_.front()->answer = std::move(plan);
    questions_.pop_front();
  }
  changed_.notify_all();
}

std::optional<Result<>> Job::outcome() const {
  const std::scoped_lock lock(mutex_);
  return outcome_;
}

Result<Plan> Job::ask(Question question) {
  std::unique_lock lock(mutex_);
  if (!is_stopping_) questions_.push_back(&question);
  changed_.notify_all();
  changed_.wait(lock, [&] { return question.answer || is_stopping_; });
  return std::move(question.answer).value_or(failed("it was stopped"));
}

}  // namespace flotilla::python
