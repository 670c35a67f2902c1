#pragma once

#include <string>

#include "app/map/make_maps.hpp"
#include "app/pictures/picture_formats.hpp"

namespace flotilla::mapping {

/// Refuses, before any work is done, a folder where the results would replace something else.
Result<> check_output_folder(const MapRequest& request);

/// Writes every output, and returns a summary for the terminal.
Result<std::string> write_map_outputs(const MapRequest& request, const MapResult& result,
                                      const PictureFormats& pictures);

}  // namespace flotilla::mapping
