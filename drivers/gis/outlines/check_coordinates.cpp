#include "drivers/gis/outlines/check_coordinates.hpp"

#include <cpl_json.h>
#include <cpl_minixml.h>
#include <cpl_string.h>

#include <cmath>
#include <map>

#include "core/options.hpp"

namespace flotilla::gis {
namespace {

using Type = CPLJSONObject::Type;

constexpr std::size_t kLongestQuote = 48;

bool is_position(const CPLJSONArray& numbers) {
  for (int i = 0; i < numbers.Size(); ++i) {
    const Type type = numbers[i].GetType();
    if (type != Type::Integer && type != Type::Long && type != Type::Double) return false;
    if (!std::isfinite(numbers[i].ToDouble())) return false;
  }
  return numbers.Size() >= 2;
}

/// `levels` names the lists that stand round a position, from the outermost.
Result<> check_nesting(const CPLJSONObject& node, std::span<const char* const> levels) {
  const bool is_list = node.GetType() == Type::Array;
  const CPLJSONArray items = node.ToArray();
  if (!is_list || (levels.empty() && !is_position(items))) {
    const std::string text = node.Format(CPLJSONObject::PrettyFormat::Plain);
    return invalid("{} is not {}", text.empty() ? "null" : text.substr(0, kLongestQuote),
                   levels.empty() ? "a position of two or three numbers" : "a list");
  }
  for (int i = 0; !levels.empty() && i < items.Size(); ++i) {
    if (Result<> item = check_nesting(items[i], levels.subspan(1)); !item)
      return in_context(fmt::format("{} {}", levels[0], i + 1), std::move(item));
  }
  return {};
}

Result<> check_geojson(const CPLJSONObject& node) {
  if (node.GetType() != Type::Object) return {};
  static const std::map<std::string, std::vector<const char*>> kLevels = {
      {"point", {}},
      {"multipoint", {}},
      {"linestring", {"vertex"}},
      {"multilinestring", {"line", "vertex"}},
      {"polygon", {"ring", "vertex"}},
      {"multipolygon", {"polygon", "ring", "vertex"}}};
  if (const CPLJSONObject coordinates = node["coordinates"]; coordinates.IsValid()) {
    const auto levels = kLevels.find(CPLString(node.GetString("type")).tolower());
    if (levels == kLevels.end())
      return invalid("'{}' is not a type of geometry", node.GetString("type"));
    return levels->second.empty() ? Result<>{} : check_nesting(coordinates, levels->second);
  }
  for (const auto& [key, member] : {std::pair{"features", "feature"}, {"geometries", "geometry"}}) {
    const CPLJSONArray items = node.GetArray(key);
    for (int i = 0; items.IsValid() && i < items.Size(); ++i)
      FLOTILLA_TRY(in_context(fmt::format("{} {}", member, i + 1), check_geojson(items[i])));
  }
  return check_geojson(node["geometry"]);
}

/// Spaces part the tuples, though readers also allow them beside a comma.
Result<> check_tuples(const char* text) {
  const CPLStringList words(CSLTokenizeString2(text, " \t\r\n", 0));
  for (int i = 0, vertex = 1; i < words.size(); ++vertex) {
    std::string tuple = words[i++];
    while (i < words.size() && tuple.ends_with(',')) tuple += words[i++];
    const CPLStringList numbers(CSLTokenizeString2(tuple.c_str(), ",", CSLT_ALLOWEMPTYTOKENS));
    bool is_sound = numbers.size() == 2 || numbers.size() == 3;
    for (int k = 0; k < numbers.size(); ++k)
      is_sound = is_sound && parse_number(numbers[k] + (numbers[k][0] == '+' ? 1 : 0));
    if (!is_sound) {
      return invalid("vertex {}: '{}' is not longitude,latitude or longitude,latitude,height",
                     vertex, tuple.substr(0, kLongestQuote));
    }
  }
  return {};
}

Result<> check_kml(const CPLXMLNode* node, int& placemarks) {
  for (; node != nullptr; node = node->psNext) {
    if (node->eType != CXT_Element || EQUAL(node->pszValue, "Point")) continue;
    if (EQUAL(node->pszValue, "coordinates")) {
      FLOTILLA_TRY(check_tuples(CPLGetXMLValue(node, nullptr, "")));
    } else if (EQUAL(node->pszValue, "Placemark")) {
      const std::string name = CPLGetXMLValue(node, "name", "");
      const std::string place =
          fmt::format("placemark {}{}", ++placemarks, name.empty() ? "" : " '" + name + "'");
      FLOTILLA_TRY(in_context(place, check_kml(node->psChild, placemarks)));
    } else {
      FLOTILLA_TRY(check_kml(node->psChild, placemarks));
    }
  }
  return {};
}

Result<> check_kml_file(const std::string& path) {
  // What GDAL's own small parser cannot read, such as UTF-16, is left to the driver.
  const Session quiet;
  const CPLXMLTreeCloser tree(CPLParseXMLFile(path.c_str()));
  if (tree) CPLStripXMLNamespace(tree.get(), nullptr, TRUE);
  int placemarks = 0;
  return check_kml(tree.get(), placemarks);
}

}  // namespace

Result<> check_coordinates(GDALDatasetH dataset) {
  const std::string path = GDALGetDescription(dataset);
  if (has_extension(path, {".kml"})) return check_kml_file(path);
  if (has_extension(path, {".kmz"})) {
    for (const std::string& member : archive_members(path)) {
      if (has_extension(member, {".kml"}))
        FLOTILLA_TRY(check_kml_file(archive_root(path) + member));
    }
  }
  if (!is_geojson(dataset)) return {};
  const Session session;
  CPLJSONDocument document;
  return document.Load(path) ? check_geojson(document.GetRoot()) : session.check();
}

}  // namespace flotilla::gis
