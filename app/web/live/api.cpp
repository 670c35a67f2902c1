#include "app/web/live/api.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "app/live/parse_command.hpp"
#include "app/live/status_json.hpp"
#include "app/shell/log.hpp"
#include "app/web/data/page_json.hpp"
#include "app/web/live/metrics.hpp"
#include "app/web/page.hpp"
#include "core/options.hpp"

namespace flotilla::web {
namespace {

constexpr std::string_view kFiles = "/page/files/";
constexpr int kMaxPictureSide = 2048;

Answer refusal_for(const Error& error) {
  return refusal(error.kind == Error::Kind::kInvalid ? 400 : 503, error.message);
}

Answer or_refusal(const Result<Answer>& answer) {
  return answer ? *answer : refusal_for(answer.error());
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

/// A picture that cannot be shown is no reason to keep a fleet waiting, so it is only reported.
std::optional<Basemap> basemap_under(const Scenario& scenario, const std::filesystem::path& file) {
  constexpr int kTrialSide = 64;
  if (file.empty()) return {};
  Basemap basemap{file, scenario.water().origin(), scenario.mission.map().crs()};
  const auto trial = draw_basemap(basemap, scenario.water().bounds(), kTrialSide, kTrialSide);
  if (trial && !trial->is_blank) return basemap;
  log_warning("the base map is left out: " +
              (trial ? file.string() + ": it covers none of the map" : trial.error().message));
  return {};
}

}  // namespace

Answer refusal(int http_status, const std::string& reason) {
  return {http_status, share(error_json(reason))};
}

Result<std::unique_ptr<Api>> Api::open(const LiveMission& mission,
                                       const std::filesystem::path& basemap_file) {
  auto history_store = FLOTILLA_TRY(MissionDatabase::open(mission.folder));
  auto maps_store = FLOTILLA_TRY(MissionDatabase::open(mission.folder));
  FrameMaker maker = FLOTILLA_TRY(FrameMaker::open(*mission.scenario));
  return std::make_unique<Api>(mission, std::move(history_store), std::move(maps_store),
                               std::move(maker), basemap_under(*mission.scenario, basemap_file));
}

Api::Api(const LiveMission& mission, std::shared_ptr<MissionDatabase> history_store,
         std::shared_ptr<MissionDatabase> maps_store, FrameMaker maker,
         std::optional<Basemap> basemap)
    : run_(fmt::format("{:016x}", entropy())),
      page_(share(page_html(""))),
      basemap_(std::move(basemap)),
      status_(mission.rpc, mission.scenario),
      history_(std::move(history_store)),
      maps_(mission.scenario, std::move(maps_store), std::move(maker)),
      ending_(mission.folder) {
  Setting setting = setting_of(*mission.scenario);
  setting.overlays = read_overlays(mission.folder, setting.origin, setting.parameters);
  setting_ = share(fmt::format(
      R"({{"run":"{}","until_home":{},"coordinator_is_simulated":{},"basemap":{},"setting":{}}})",
      run_, mission.until_home, mission.coordinator_is_simulated, basemap_.has_value(),
      setting_json(setting)));
}

Answer Api::get(const std::string& path, const Query& query) {
  if (path == "/") return {.body = page_, .content_type = "text/html; charset=utf-8"};
  if (path == "/api/status") return status_answer(status_.latest());
  if (path == "/page/setting") return {.body = setting_};
  if (path == "/page/maps") return {.body = maps_.latest().json};
  if (path == "/page/news") return or_refusal(news(query));
  if (path == "/page/basemap") return or_refusal(basemap(query("view")));
  if (path == "/page/pulse") {
    ending_.note_page(query("page"), false);
    return {.body =
                share(fmt::format(R"({{"run":"{}","stopped":{}}})", run_, ending_.has_stopped()))};
  }
  if (path == "/metrics") {
    const StatusFeed::Answer snapshot = status_.latest();
    if (!snapshot) return refusal_for(snapshot.error());
    return {.body = share(metrics_text((*snapshot)->status)),
            .content_type = "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (const auto file = ending_.file(path.starts_with(kFiles) ? path.substr(kFiles.size()) : ""))
    return {.body = nullptr, .content_type = "application/octet-stream", .file = *file};
  return refusal(404, "there is nothing here; try /, /api/status or /metrics");
}

bool Api::takes_post(std::string_view path) {
  return path == "/api/command" || path == "/page/finish" || path == "/page/close";
}

Answer Api::post(std::string_view path, const std::string& body) {
  if (path == "/api/command") return command(body);
  if (path == "/page/close") {
    const Result<> closed = ending_.close();
    return closed ? Answer{.body = share("{}")} : refusal_for(closed.error());
  }
  // Set first: a command that is not confirmed may be in effect all the same.
  if (!ending_.has_stopped()) ending_.set_staying(true);
  pb::Command finish;
  finish.set_verb(pb::Command::FINISH);
  return status_answer(status_.command(finish));
}

Answer Api::command(const std::string& body) {
  const Result<pb::Command> command = words_of(body).and_then(parse_command);
  if (!command) return refusal_for(command.error());
  return status_answer(status_.command(*command));
}

Result<Answer> Api::news(const Query& query) {
  const std::string after = query("after");
  std::size_t first = 0;
  if (std::from_chars(after.data(), after.data() + after.size(), first).ec != std::errc{})
    return invalid("'after' must be the number that the last answer gave as 'next'");
  ending_.note_page(query("page"), !query("seen").empty());
  const StatusFeed::Answer snapshot = status_.latest();
  // Read only now, as the coordinator may have stopped while it was being asked.
  const bool stopped = ending_.has_stopped();
  const std::string fleet = stopped ? "null" : FLOTILLA_TRY(snapshot)->fleet_json;
  const HistoryFeed::Page history = FLOTILLA_TRY(history_.from(first, stopped));
  const LiveMaps::Latest maps = maps_.latest();
  return Answer{.body = share(fmt::format(
                    R"({{"run":"{}","fleet":{},"end":{},"history":{},"next":{},"more":{},)"
                    R"("maps":{},"maps_are_final":{}}})",
                    run_, fleet, stopped ? ending_.json() : "null", history.json, history.next,
                    history.more, maps.version, maps.is_final))};
}

Result<Answer> Api::basemap(const std::string& view) const {
  constexpr double kMaxReachM = 1e8;
  if (!basemap_) return refusal(404, "there is no base map; `serve --basemap FILE` gives one");
  std::vector<double> numbers;
  for (std::size_t begin = 0; begin < view.size();) {
    const std::size_t end = std::min(view.find(',', begin), view.size());
    numbers.push_back(FLOTILLA_TRY(parse_number(view.substr(begin, end - begin))));
    begin = end + 1;
  }
  const auto is_near = [](double metres) { return std::abs(metres) < kMaxReachM; };
  const auto is_side = [](double pixels) { return pixels >= 1 && pixels <= kMaxPictureSide; };
  if (numbers.size() != 6 || !std::ranges::all_of(numbers, is_near) || numbers[0] >= numbers[2] ||
      numbers[1] >= numbers[3] || !is_side(numbers[4]) || !is_side(numbers[5])) {
    return invalid("'view' is west, south, east and north, and a width and height of up to {}",
                   kMaxPictureSide);
  }
  BasemapPicture picture =
      FLOTILLA_TRY(draw_basemap(*basemap_, {{numbers[0], numbers[1]}, {numbers[2], numbers[3]}},
                                static_cast<int>(numbers[4]), static_cast<int>(numbers[5])));
  return Answer{.body = share(std::move(picture.png)), .content_type = "image/png"};
}

void Api::stop() {
  maps_.close();
  ending_.stop(history_.close().value_or(pb::Record{}));
  status_.close();
}

}  // namespace flotilla::web
