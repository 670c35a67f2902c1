#pragma once

#include <functional>
#include <string>

#include "app/map/map_request.hpp"
#include "app/pictures/picture_formats.hpp"

namespace flotilla::mapping {

/// Reads the samples, maps them and writes the outputs. `say` is given the summary in two parts:
/// what was read, before the slow part begins, and then the results.
Result<> run(const MapRequest& request, const PictureFormats& pictures,
             const std::function<void(const std::string&)>& say);

}  // namespace flotilla::mapping
