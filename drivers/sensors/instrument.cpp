#include "drivers/sensors/instrument.hpp"

namespace flotilla {
namespace {

constexpr double kQuietS = 0.15;
constexpr double kPauseS = 0.25;  // For an instrument to digest a greeting, or recover from a slip.

}  // namespace

LineInstrument::LineInstrument(std::unique_ptr<Port> port, std::unique_ptr<Dialect> dialect,
                               double reply_s, const Clock& clock)
    : port_(std::move(port)), dialect_(std::move(dialect)), reply_s_(reply_s), clock_(clock) {}

void LineInstrument::wake() {
  std::ignore = port_->read();  // A buffer that has overflowed ends anywhere.
  splitter_.lose_step();
  greeting_ = dialect_->greet();
  told_celsius_.reset();
  may_tell_ = true;
  quiet_since_s_ = ask_s_ = clock_.monotonic_s();
}

std::vector<Result<Readings>> LineInstrument::replies(bool asking) {
  const double now_s = clock_.monotonic_s();
  const auto chunks = port_->read();
  unplugged_ = !chunks;
  if (unplugged_) {
    wake();
    return {tl::unexpected(chunks.error())};
  }
  std::vector<Result<Readings>> replies;
  for (const Chunk& chunk : *chunks) {
    quiet_since_s_ = now_s;
    for (const std::string& line : splitter_.feed(chunk.bytes)) {
      auto reply = dialect_->parse(line);
      if (!reply) continue;
      ask_s_ = std::min(ask_s_, *reply ? now_s : now_s + kPauseS);
      replies.push_back(
          in_context(fmt::format("it said '{}'", printable(line)), std::move(*reply)));
    }
  }
  if (now_s >= quiet_since_s_ + kQuietS) splitter_.regain_step();
  if (splitter_.in_step() && now_s >= ask_s_) prompt(asking, now_s);
  return replies;
}

void LineInstrument::prompt(bool asking, double now_s) {
  constexpr double kLeastChangeC = 0.2;  // Under 0.5% of an oxygen or conductivity reading.
  if (asking && greeting_.empty() && celsius_ &&
      (!told_celsius_ || std::abs(*celsius_ - *told_celsius_) > kLeastChangeC) && may_tell_) {
    greeting_ = dialect_->compensate(*celsius_);
    told_celsius_ = celsius_;
    may_tell_ = false;
  }
  if (!greeting_.empty()) {
    port_->write(std::exchange(greeting_, {}));
    ask_s_ = now_s + kPauseS;
  } else if (const std::string request = dialect_->request(); asking && !request.empty()) {
    port_->write(request);
    may_tell_ = true;
    ask_s_ = now_s + reply_s_;
  }
}

void RelayedInstrument::relay(const Readings& readings) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() == kMaxWaiting) waiting_.pop_front();
  waiting_.push_back(readings);
}

std::vector<Result<Readings>> RelayedInstrument::replies(bool /*asking*/) {
  const std::scoped_lock lock(mutex_);
  const std::deque<Readings> taken = std::exchange(waiting_, {});
  return {taken.begin(), taken.end()};
}

}  // namespace flotilla
