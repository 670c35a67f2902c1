#pragma once

#include "app/map/make_maps.hpp"
#include "app/outputs/text/summary.hpp"

namespace flotilla::mapping {

/// Which rows were used, and why the others were not.
Summary reading_summary(const MapRequest& request, const Survey& survey);

/// What the maps show, and how well they predict readings that they were not fitted to.
Summary summary_of(const MapResult& result);

}  // namespace flotilla::mapping
