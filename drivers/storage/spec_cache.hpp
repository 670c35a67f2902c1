#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "core/result.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

/// The mission specs that a state folder keeps: the current one, so that its boats can restart out
/// of contact, and the earlier ones, without which their journals cannot be read.
class SpecCache {
 public:
  static constexpr const char* kFileName = "briefing.pb";
  /// None if there is no such file.
  using Found = Result<std::optional<pb::MissionSpec>>;

  explicit SpecCache(std::filesystem::path state_folder) : folder_(std::move(state_folder)) {}

  [[nodiscard]] Found current() const;
  [[nodiscard]] Found of_mission(const std::string& mission_id) const;
  /// The current one, or else the one that started last.
  [[nodiscard]] Found latest() const;

  [[nodiscard]] Result<> make_current(const pb::MissionSpec& spec) const;
  /// The current one becomes an earlier one.
  [[nodiscard]] Result<> retire() const;

 private:
  [[nodiscard]] std::filesystem::path earlier_file(const std::string& mission_id) const;

  std::filesystem::path folder_;
};

}  // namespace flotilla
