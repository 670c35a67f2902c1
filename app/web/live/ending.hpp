#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "app/web/live/live_feed.hpp"

namespace flotilla::web {

/// How the mission ended, its results, and how long the server stays for the pages that are open.
/// Any thread may call it.
class Ending {
 public:
  explicit Ending(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Notes a page that is open, until it says that it has seen all there is of the end.
  void note_page(const std::string& page, bool has_seen_all);
  /// Whether the server is to stay, once the mission is finished, until an operator closes it.
  void set_staying(bool staying);
  /// Refused unless the server is staying with the results.
  Result<> close();

  /// `record` holds the last state and members.
  void stop(const pb::Record& record);
  [[nodiscard]] bool has_stopped();
  /// "null" until it has stopped.
  [[nodiscard]] std::string json();
  /// None unless it is one of the results on offer.
  [[nodiscard]] std::optional<std::filesystem::path> file(const std::string& name);

  /// Publishes the results. Returns whether the server is staying with them.
  bool publish(const std::string& summary);
  /// Returns once the server is closed, or once the open pages have had a few seconds to hear.
  void wait(const std::function<bool()>& interrupted);

 private:
  struct BoatOut {
    std::string name;
    std::string state;
  };

  /// The caller holds the lock.
  void forget_closed_pages();

  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, Instant> pages_;
  bool staying_ = false;
  std::optional<pb::MissionState> last_state_;
  std::vector<BoatOut> still_out_;
  std::optional<std::string> summary_;
  std::map<std::string, std::uintmax_t> file_bytes_;
};

}  // namespace flotilla::web
