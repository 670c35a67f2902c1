#include "drivers/outside_planner/outside_planner.hpp"

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>
#include <zmq.hpp>

#include "drivers/outside_planner/child_process.hpp"
#include "drivers/outside_planner/dialogue.hpp"

namespace flotilla {
namespace {

using Seconds = std::chrono::duration<double>;
using WallClock = std::chrono::steady_clock;

constexpr std::int64_t kLargestMessageBytes = 64 << 20;

/// One run of the planner's process.
class Conversation {
 public:
  explicit Conversation(const OutsidePlannerOptions& options) : options_(options) {}

  Result<Plan> plan(const PlanRequest& request, std::uint64_t seed) {
    asked_at_ = WallClock::now();
    if (!child_) FLOTILLA_TRY(start());
    std::string outgoing = dialogue_.open(request, seed);
    while (true) {
      socket_.send(zmq::buffer(outgoing));
      auto reply = FLOTILLA_TRY(dialogue_.handle(FLOTILLA_TRY(receive())));
      if (auto* plan = std::get_if<Plan>(&reply)) return std::move(*plan);
      outgoing = std::get<std::string>(std::move(reply));
    }
  }

 private:
  Result<> start() {
    socket_.set(zmq::sockopt::linger, 0);
    socket_.set(zmq::sockopt::maxmsgsize, kLargestMessageBytes);
    socket_.set(zmq::sockopt::rcvtimeo, 50);
    socket_.bind("tcp://127.0.0.1:*");
    std::random_device entropy;
    const std::string token = fmt::format("{:08x}{:08x}{:08x}", entropy(), entropy(), entropy());
    child_ = FLOTILLA_TRY(ChildProcess::start(
        options_.command, {"FLOTILLA_PLANNER_URL=" + socket_.get(zmq::sockopt::last_endpoint),
                           "FLOTILLA_PLANNER_TOKEN=" + token}));
    if (FLOTILLA_TRY(receive()) != token) return failed("did not begin with its token");
    socket_.send(zmq::buffer(Dialogue::schema()));
    FLOTILLA_TRY(receive());
    return {};
  }

  Result<std::string> receive() {
    while (WallClock::now() - asked_at_ < Seconds(options_.timeout_s)) {
      const std::optional<std::string> ending = child_->ending();
      zmq::message_t message;
      if (!socket_.recv(message)) {
        if (ending) return failed("{}", *ending);
        continue;
      }
      if (message.more()) return failed("sent a message of several parts");
      return message.to_string();
    }
    return failed("gave no plan within {} s (planner.timeout_s)", options_.timeout_s);
  }

  const OutsidePlannerOptions& options_;
  zmq::context_t context_;
  zmq::socket_t socket_{context_, zmq::socket_type::rep};
  std::unique_ptr<ChildProcess> child_;
  Dialogue dialogue_;
  WallClock::time_point asked_at_;
};

class OutsidePlanner final : public Planner {
 public:
  explicit OutsidePlanner(OutsidePlannerOptions options) : options_(std::move(options)) {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    if (requests_to_skip_ > 0) {
      --requests_to_skip_;
      return failed("`{}` is rested after {} failures in a row", options_.command, failures_);
    }
    Result<Plan> plan = converse(request, rng());
    if (plan) {
      failures_ = 0;
      return plan;
    }
    // A planner that always hangs must not cost a live mission a time-out at every decision.
    constexpr int kMostDoublings = 10;
    conversation_.reset();
    requests_to_skip_ = (1 << std::min(failures_++, kMostDoublings)) - 1;
    return failed("`{}` {}", options_.command, plan.error().message);
  }

 private:
  Result<Plan> converse(const PlanRequest& request, std::uint64_t seed) const {
    try {
      if (!conversation_) conversation_ = std::make_unique<Conversation>(options_);
      return conversation_->plan(request, seed);
    } catch (const zmq::error_t& error) {
      return failed("cannot be reached: {}", error.what());
    }
  }

  OutsidePlannerOptions options_;
  // None of this shapes a plan: a new process is told everything again.
  mutable std::unique_ptr<Conversation> conversation_;
  mutable int failures_ = 0;
  mutable int requests_to_skip_ = 0;
};

}  // namespace

std::unique_ptr<Planner> make_outside_planner(OutsidePlannerOptions options) {
  return std::make_unique<OutsidePlanner>(std::move(options));
}

}  // namespace flotilla
