#include "app/web/live/api.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "app/live/parse_command.hpp"
#include "app/live/status_json.hpp"
#include "app/web/data/page_json.hpp"
#include "app/web/live/metrics.hpp"
#include "app/web/page.hpp"

namespace flotilla::web {
namespace {

using namespace std::chrono_literals;

Answer refusal_for(const Error& error) {
  return refusal(error.kind == Error::Kind::kInvalid ? 400 : 503, error.message);
}

Answer status_answer(const StatusFeed::Answer& snapshot) {
  if (!snapshot) return refusal_for(snapshot.error());
  return {.body = share(status_json((*snapshot)->status))};
}

Result<std::vector<std::string>> words_of(const std::string& body) try {
  return nlohmann::json::parse(body).at("command").get<std::vector<std::string>>();
} catch (const nlohmann::json::exception&) {
  return invalid(R"(send the command as a list of strings, such as {{"command": ["recall"]}})");
}

}  // namespace

Answer refusal(int http_status, const std::string& reason) {
  return {http_status, share(error_json(reason))};
}

Result<std::unique_ptr<Api>> Api::open(const LiveMission& mission) {
  auto history_store = FLOTILLA_TRY(MissionDatabase::open(mission.folder));
  auto maps_store = FLOTILLA_TRY(MissionDatabase::open(mission.folder));
  FrameMaker maker = FLOTILLA_TRY(FrameMaker::open(*mission.scenario));
  return std::make_unique<Api>(mission, history_store, maps_store, std::move(maker));
}

Api::Api(const LiveMission& mission, std::shared_ptr<MissionDatabase> history_store,
         std::shared_ptr<MissionDatabase> maps_store, FrameMaker maker)
    : run_(fmt::format("{:016x}", entropy())),
      page_(share(page_html(""))),
      status_(mission.rpc),
      history_(std::move(history_store)),
      maps_(mission.scenario, std::move(maps_store), std::move(maker)) {
  Setting setting = setting_of(*mission.scenario);
  setting.overlays = read_overlays(mission.folder, setting.origin);
  setting_ = share(fmt::format(R"({{"run":"{}","setting":{}}})", run_, setting_json(setting)));
}

Answer Api::get(const std::string& path, const std::string& after) {
  if (path == "/") return {.body = page_, .content_type = "text/html; charset=utf-8"};
  if (path == "/api/status") return status_answer(status_.latest());
  if (path == "/page/setting") return {.body = setting_};
  if (path == "/page/maps") return {.body = maps_.latest().json};
  if (path == "/page/news") {
    const Result<Answer> answer = news(after);
    return answer ? *answer : refusal_for(answer.error());
  }
  if (path == "/metrics") {
    const StatusFeed::Answer snapshot = status_.latest();
    if (!snapshot) return refusal_for(snapshot.error());
    return {.body = share(metrics_text((*snapshot)->status)),
            .content_type = "text/plain; version=0.0.4; charset=utf-8"};
  }
  return refusal(404, "there is nothing here; try /, /api/status or /metrics");
}

Answer Api::command(const std::string& body) {
  const Result<pb::Command> command = words_of(body).and_then(parse_command);
  if (!command) return refusal_for(command.error());
  if (ended_) return refusal(503, "the coordinator has stopped");
  return status_answer(status_.command(*command));
}

Result<Answer> Api::news(const std::string& after) {
  std::size_t first = 0;
  if (std::from_chars(after.data(), after.data() + after.size(), first).ec != std::errc{})
    return invalid("'after' must be the number that the last answer gave as 'next'");
  last_watched_ = std::chrono::steady_clock::now();
  const StatusFeed::Answer snapshot = ended_ ? nullptr : status_.latest();
  // Read only now, as the coordinator may have stopped while it was being asked.
  const bool ended = ended_;
  const std::string fleet = ended ? "null" : FLOTILLA_TRY(snapshot)->fleet_json;
  const HistoryFeed::Page history = FLOTILLA_TRY(history_.from(first, ended));
  if (ended && !history.more) end_was_heard_ = true;
  return Answer{.body = share(fmt::format(
                    R"({{"run":"{}","fleet":{},"history":{},"next":{},"more":{},"maps":{}}})", run_,
                    fleet, history.json, history.next, history.more, maps_.latest().version))};
}

void Api::say_farewell() {
  ended_ = true;
  const Instant deadline = last_watched_.load() + 5s;
  // Once one page has heard, the others have a round of their polling left to ask.
  for (bool heard = false; !heard && std::chrono::steady_clock::now() < deadline;) {
    heard = end_was_heard_;
    std::this_thread::sleep_for(heard ? 1000ms : 50ms);
  }
}

}  // namespace flotilla::web
