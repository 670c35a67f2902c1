#include "app/shell/log.hpp"

#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/null_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <mutex>
#include <set>

#include "messages/record/names.hpp"

namespace flotilla {
namespace {

/// A refused peer asks again every second, and must not fill the disk.
class RepeatFilter final : public spdlog::sinks::dist_sink<std::mutex> {
 public:
  using dist_sink::dist_sink;

 private:
  static constexpr std::chrono::minutes kPeriod{1};
  static constexpr std::size_t kMaxLinesAPeriod = 1000;

  void sink_it_(const spdlog::details::log_msg& line) override {
    if (const auto now = std::chrono::steady_clock::now(); now >= period_end_) {
      period_end_ = now + kPeriod;
      shown_.clear();
    }
    const bool has_room = shown_.size() < kMaxLinesAPeriod || line.level >= spdlog::level::err;
    if (has_room && shown_.emplace(line.payload.data(), line.payload.size()).second)
      dist_sink::sink_it_(line);
  }

  std::chrono::steady_clock::time_point period_end_;
  std::set<std::string> shown_;
};

std::shared_ptr<spdlog::logger> make_logger(const char* name, spdlog::sink_ptr sink) {
  auto logger = std::make_shared<spdlog::logger>(name, std::move(sink));
  logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %-7l %v", spdlog::pattern_time_type::utc);
  return logger;
}

/// Silent until a program configures it, since a library call must not print.
spdlog::logger& progress_log() {
  static const auto logger =
      make_logger("progress", std::make_shared<spdlog::sinks::null_sink_mt>());
  return *logger;
}

/// A peer's text must not forge a line, or steer the terminal.
std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
  return shown;
}

spdlog::level::level_enum level_of(pb::Event::Kind kind) {
  switch (kind) {
    case pb::Event::FAILED:
    case pb::Event::STORAGE_FAILED:
      return spdlog::level::err;
    case pb::Event::LOST:
    case pb::Event::TROUBLE:
    case pb::Event::SENSOR:
    case pb::Event::SCREENING:
    case pb::Event::PLANNER:
      return spdlog::level::warn;
    default:
      return spdlog::level::info;
  }
}

}  // namespace

void configure_logging() {
  progress_log() = *make_logger("progress", std::make_shared<spdlog::sinks::stdout_sink_mt>());
  const std::vector<spdlog::sink_ptr> sinks = {std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  spdlog::set_default_logger(make_logger("problems", std::make_shared<RepeatFilter>(sinks)));
}

void log_info(std::string_view text) { progress_log().info(printable(text)); }

void log_warning(std::string_view text) { spdlog::warn(printable(text)); }

void log_event(const pb::Event& event) {
  progress_log().log(level_of(event.kind()),
                     printable(fmt::format("{:7.0f} s  {}{}{}: {}", event.time_s(), event.boat(),
                                           event.boat().empty() ? "" : " ", name_of(event.kind()),
                                           event.reason())));
}

}  // namespace flotilla
