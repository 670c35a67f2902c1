#pragma once

#include <filesystem>
#include <optional>

#include "core/result.hpp"
#include "messages/record/journal_format.hpp"

namespace flotilla {

/// The mission spec that a state folder keeps, so that its boats can restart out of contact.
class SpecCache {
 public:
  explicit SpecCache(const std::filesystem::path& state_folder)
      : file_(state_folder / kBriefingFile) {}

  /// None if there is no such file.
  [[nodiscard]] Result<std::optional<pb::MissionSpec>> read() const;
  [[nodiscard]] Result<> write(const pb::MissionSpec& spec) const;
  void remove() const { std::filesystem::remove(file_); }

 private:
  std::filesystem::path file_;
};

}  // namespace flotilla
