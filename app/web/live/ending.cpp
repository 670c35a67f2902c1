#include "app/web/live/ending.hpp"

#include <nlohmann/json.hpp>
#include <thread>

namespace flotilla::web {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// An open page asks more often than this, even in a hidden tab.
constexpr auto kPageSilence = 6s;
constexpr auto kLongestFarewell = 10s;
constexpr std::size_t kMaxPages = 1000;
constexpr std::size_t kMaxPageNameBytes = 32;

/// The folder may hold the user's own files too, which are not for whoever can see the page.
constexpr const char* kOutputs[] = {"report.html",   "samples.csv",     "events.csv",
                                    "tracks.csv",    "tracks.geojson",  "summary.json",
                                    "findings.json", "calibration.csv", "mission.db"};
constexpr std::pair<const char*, const char*> kOutputFolders[] = {{"maps", ".tif"},
                                                                  {"overlays", ".geojson"}};

std::map<std::string, std::uintmax_t> outputs_in(const fs::path& folder) {
  std::vector<fs::path> names(std::begin(kOutputs), std::end(kOutputs));
  std::error_code absent;
  for (const auto& [subfolder, extension] : kOutputFolders) {
    for (const fs::path& file : fs::directory_iterator(folder / subfolder, absent)) {
      if (file.extension() == extension) names.push_back(subfolder / file.filename());
    }
  }
  std::map<std::string, std::uintmax_t> bytes;
  for (const fs::path& name : names) {
    if (fs::is_regular_file(fs::symlink_status(folder / name, absent)))
      bytes[name.string()] = fs::file_size(folder / name, absent);
  }
  return bytes;
}

/// None for a boat that is home.
const char* state_if_out(const pb::Member& member) {
  const pb::Report::Phase phase = member.report().phase();
  if (member.presence() == pb::Member::RELEASED || phase == pb::Report::HOME) return nullptr;
  if (member.presence() == pb::Member::LOST) return "lost";
  if (member.report().ashore()) return nullptr;
  return phase == pb::Report::STRANDED ? "stranded" : "not home";
}

}  // namespace

void Ending::forget_closed_pages() {
  std::erase_if(pages_, [](const auto& page) { return Clock::now() > page.second + kPageSilence; });
}

void Ending::note_page(const std::string& page, bool has_seen_all) {
  if (page.empty() || page.size() > kMaxPageNameBytes) return;
  const std::scoped_lock lock(mutex_);
  pages_.erase(page);
  forget_closed_pages();
  if (!has_seen_all && pages_.size() < kMaxPages) pages_[page] = Clock::now();
}

void Ending::set_staying(bool staying) {
  const std::scoped_lock lock(mutex_);
  staying_ = staying;
}

Result<> Ending::close() {
  const std::scoped_lock lock(mutex_);
  if (!summary_) return invalid("the mission has no results yet; finish it first");
  staying_ = false;
  return {};
}

void Ending::stop(const pb::Record& record) {
  const std::scoped_lock lock(mutex_);
  last_state_ = record.state();
  for (const pb::Member& member : record.members()) {
    if (const char* state = state_if_out(member)) still_out_.push_back({member.name(), state});
  }
}

bool Ending::has_stopped() {
  const std::scoped_lock lock(mutex_);
  return last_state_.has_value();
}

std::string Ending::json() {
  using Json = nlohmann::json;
  const std::scoped_lock lock(mutex_);
  if (!last_state_) return "null";
  Json json = {{"finished", last_state_->stage() == pb::FINISHED},
               {"time_s", last_state_->time_s()},
               {"folder", folder_.string()},
               {"summary", summary_ ? Json(*summary_) : Json()},
               {"serving", staying_},
               {"still_out", Json::array()},
               {"files", Json::array()}};
  for (const auto& [name, state] : still_out_)
    json["still_out"].push_back({{"name", name}, {"state", state}});
  for (const auto& [name, bytes] : file_bytes_)
    json["files"].push_back({{"name", name}, {"bytes", bytes}});
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<fs::path> Ending::file(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (!file_bytes_.contains(name)) return {};
  return folder_ / name;
}

bool Ending::publish(const std::string& summary) {
  const std::scoped_lock lock(mutex_);
  summary_ = summary;
  staying_ &= last_state_ && last_state_->stage() == pb::FINISHED;
  if (staying_) file_bytes_ = outputs_in(folder_);
  return staying_;
}

void Ending::wait(const std::function<bool()>& interrupted) {
  constexpr auto kMoment = 50ms;
  Instant deadline = Clock::now() + kLongestFarewell;
  for (; Clock::now() < deadline; std::this_thread::sleep_for(kMoment)) {
    const std::scoped_lock lock(mutex_);
    staying_ &= !interrupted();
    forget_closed_pages();
    if (staying_) deadline = Clock::now() + kLongestFarewell;
    if (!staying_ && pages_.empty()) return;
  }
}

}  // namespace flotilla::web
