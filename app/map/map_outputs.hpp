#pragma once

#include <string>

#include "app/map/make_maps.hpp"

namespace flotilla::mapping {

/// Refuses, before any work is done, a folder where the results would replace something else.
Result<> check_output_folder(const MapRequest& request);

/// Which rows were used and which were not, for the terminal.
std::string reading_text(const MapRequest& request, const Survey& survey);

/// Writes every output, and returns a summary for the terminal.
Result<std::string> write_map_outputs(const MapRequest& request, const MapResult& result);

}  // namespace flotilla::mapping
