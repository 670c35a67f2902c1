#include "drivers/gis/outlines/select_features.hpp"

#include <cpl_port.h>
#include <cpl_string.h>
#include <fmt/format.h>

#include <set>
#include <vector>

#include "core/options.hpp"

namespace flotilla::gis {
namespace {

/// The ids of the layer's features that match. Adds the names of all to `names`.
std::vector<GIntBig> matching_ids(OGRLayerH layer, const std::string& value,
                                  std::set<std::string>& names) {
  std::vector<GIntBig> ids;
  OGR_L_ResetReading(layer);
  while (const Feature feature{OGR_L_GetNextFeature(layer)}) {
    bool matches = false;
    for (int field = 0; field < OGR_F_GetFieldCount(feature.get()); ++field) {
      const std::string text = CPLString(OGR_F_GetFieldAsString(feature.get(), field)).Trim();
      const CPLString heading(OGR_Fld_GetNameRef(OGR_F_GetFieldDefnRef(feature.get(), field)));
      matches = matches || EQUAL(text.c_str(), value.c_str());
      if (!text.empty() && heading.ifind("name") != std::string::npos) names.insert(text);
    }
    if (matches) ids.push_back(OGR_F_GetFID(feature.get()));
  }
  return ids;
}

}  // namespace

Result<> select_features(GDALDatasetH dataset, const std::string& value) {
  std::set<std::string> names;
  bool found = false;
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset); ++i) {
    OGRLayerH layer = GDALDatasetGetLayer(dataset, i);
    const std::vector<GIntBig> ids = matching_ids(layer, value, names);
    found = found || !ids.empty();
    // Only ids go into the filter, so the user's text is never read as SQL.
    const std::string column = OGR_L_GetFIDColumn(layer);
    const std::string filter =
        ids.empty()
            ? "0 = 1"
            : fmt::format("\"{}\" IN ({})", column.empty() ? "FID" : column, fmt::join(ids, ","));
    if (OGR_L_SetAttributeFilter(layer, filter.c_str()) != OGRERR_NONE)
      return invalid("its features cannot be selected; pick a lake with map.lake_at");
  }
  if (found) return {};
  if (names.empty())
    return invalid("has no feature with the attribute '{}'; pick a lake with map.lake_at", value);
  return unknown_name("lake", value, std::vector(names.begin(), names.end()));
}

}  // namespace flotilla::gis
