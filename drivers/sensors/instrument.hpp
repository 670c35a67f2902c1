#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "drivers/sensors/dialect.hpp"
#include "drivers/sensors/line_splitter.hpp"
#include "drivers/serial/port.hpp"

namespace flotilla {

/// A source of raw values. No call blocks.
class Instrument {
 public:
  virtual ~Instrument() = default;

  /// A measurement begins, after a time in which nobody listened.
  virtual void wake() {}
  /// Later replies should allow for this water temperature.
  virtual void compensate(double /*celsius*/) {}
  /// Each reply since the last call: its values by field, or what was wrong with it.
  /// With `asking` it also prompts for the next.
  virtual std::vector<Result<Readings>> replies(bool asking) = 0;
  /// Its line was down at the last call of `replies`.
  [[nodiscard]] virtual bool is_unplugged() const { return false; }
};

/// One that talks in lines of text.
class LineInstrument final : public Instrument {
 public:
  /// A request is repeated after `reply_s` without a good reply.
  LineInstrument(std::unique_ptr<Port> port, std::unique_ptr<Dialect> dialect, double reply_s,
                 const Clock& clock);

  void wake() override;
  void compensate(double celsius) override { celsius_ = celsius; }
  std::vector<Result<Readings>> replies(bool asking) override;
  [[nodiscard]] bool is_unplugged() const override { return unplugged_; }

 private:
  void prompt(bool asking, double now_s);

  std::unique_ptr<Port> port_;
  std::unique_ptr<Dialect> dialect_;
  double reply_s_;
  const Clock& clock_;
  LineSplitter splitter_;
  std::string greeting_;
  std::optional<double> celsius_;
  std::optional<double> told_celsius_;
  bool may_tell_ = true;  ///< Once a request, so that a restless thermometer cannot starve it.
  bool unplugged_ = false;
  double quiet_since_s_ = 0;
  double ask_s_ = 0;
};

/// One whose values another thread hands over, such as the one that listens to the autopilot.
class RelayedInstrument final : public Instrument {
 public:
  static constexpr std::size_t kMaxWaiting = 256;  ///< Past this the oldest are dropped.

  void relay(const Readings& readings);
  std::vector<Result<Readings>> replies(bool asking) override;

 private:
  std::mutex mutex_;
  std::deque<Readings> waiting_;
};

}  // namespace flotilla
