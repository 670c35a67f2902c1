#pragma once

#include <string>

#include "drivers/gis/gdal.hpp"

namespace flotilla::gis {

/// Hides each feature of `dataset` that has no attribute equal to `value`, in any letter case.
/// Fails, with the names that there are, if that would hide them all.
Result<> select_features(GDALDatasetH dataset, const std::string& value);

}  // namespace flotilla::gis
