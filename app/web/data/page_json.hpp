#pragma once

#include <span>
#include <string>

#include "app/web/data/frames.hpp"
#include "app/web/data/setting.hpp"

// The documents that the page reads. page/types.ts gives their form.

namespace flotilla::web {

std::string setting_json(const Setting& setting);

/// The tracks, samples and events of a whole record, or of one stretch of it.
std::string history_json(const pb::Record& record);

/// `flags` has one text for each sample, in order of arrival.
std::string maps_json(std::span<const Frame> frames, std::span<const std::string> flags);

/// The boats as they are now, with their routes; the zones and faults in force; and the progress.
std::string fleet_json(const pb::Status& status, const Scenario& scenario);

std::string error_json(const std::string& message);

}  // namespace flotilla::web
