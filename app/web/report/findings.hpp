#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/web/report.hpp"
#include "app/web/report/outages.hpp"

namespace flotilla::web {

/// What a report has that the live page does not. page/report/findings.ts reads it.
struct Findings {
  Summary summary;
  std::vector<std::vector<Fact>> scores = {};  ///< Of each parameter's final map.
  double scores_from_s = 0;
  std::vector<Outage> outages = {};
  std::optional<double> failed_at_s = {};
};

/// A report is mailed to others, so its paths are cut to their last name.
std::string findings_json(const Findings& findings);

/// The whole of a report that has no map.
std::string document_json(const std::string& title, const Summary& summary);

}  // namespace flotilla::web
