#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/pictures/picture_formats.hpp"
#include "app/reporter.hpp"
#include "core/result.hpp"

namespace flotilla {

struct ExportRequest {
  std::filesystem::path source;  ///< A mission's folder; or a boat's folder or journal.
  std::optional<std::filesystem::path> out = {};  ///< Else the mission's folder.
  std::optional<std::string> store_url = {};      ///< To copy the mission from first.
  std::vector<std::string> journals = {};         ///< To add first.
  bool skip_damaged = false;
  std::optional<double> time_s = {};
  PictureFormats pictures = {};
  std::optional<std::size_t> route_items = {};  ///< Routes are written, for a board of so many.
  NoteSink note = Reporter().note;
};

/// Writes a stored mission's outputs, even while it runs. Returns its summary.
Result<std::string> export_mission(const ExportRequest& request);

}  // namespace flotilla
