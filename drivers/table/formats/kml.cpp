// KML and KMZ: each point of a placemark or of its gx:Track is a row. GDAL would hold the whole
// document, at over a kilobyte a point, so it is streamed here.
#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "drivers/table/formats/format.hpp"
#include "drivers/table/formats/markup.hpp"
#include "drivers/table/formats/named_cells.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

constexpr std::size_t kMaxPlacemarkCells = 2 * kMaxRows;
constexpr std::string_view kHeight = "point_z";
constexpr std::string_view kTime = "timestamp";

/// Its parts may come in any order, so its rows are known only at its end.
struct Placemark {
  std::vector<std::pair<std::string, std::string>> fields;  ///< The same for all its points.
  std::map<std::string, std::vector<std::string>, std::less<>> lists;  ///< One entry a point.
  std::size_t points = 0;
  std::size_t cells = 0;

  void add_field(std::string_view name, std::string_view text) {
    fields.emplace_back(name, text);
    ++cells;
  }

  void add_entry(std::string_view name, std::string_view text) {
    lists[std::string(name)].emplace_back(text);
    ++cells;
  }

  /// What is not two or three numbers goes whole into the longitude, where it is reported.
  void add_point(std::string_view text, std::vector<std::string_view> parts) {
    const auto is_one_word = [](std::string_view part) {
      return split_at_blanks(part).size() == 1;
    };
    if (parts.size() < 2 || parts.size() > 3 || !std::ranges::all_of(parts, is_one_word))
      parts = {text.empty() ? "none" : text};
    parts.resize(3);
    add_entry(NamedCells::kLongitude, parts[0]);
    add_entry(NamedCells::kLatitude, parts[1]);
    add_entry(kHeight, parts[2]);
    ++points;
  }
};

class PlacemarkCollector final : public MarkupHandler {
 public:
  void start(std::string_view name, const Attributes& attributes) override {
    text_.clear();
    open_.emplace_back(name);
    if (name == "Folder") folders_.emplace_back();
    if (name == "Placemark") placemark_ = {};
    if (is_one_of(name, {"Data", "SimpleData", "SimpleArrayData"})) field_ = attributes("name");
  }

  void text(std::string_view text) override {
    if (text_.size() < kMaxMarkupCellBytes) text_ += text;
  }

  void end(std::string_view name) override {
    std::ranges::replace(text_, '\n', ' ');
    take(name, trimmed(text_));
    if (name == "Folder") folders_.pop_back();
    if (name == "Placemark" && status_) status_ = end_placemark();
    open_.pop_back();
    text_.clear();
  }

  [[nodiscard]] Result<> check() const override {
    if (placemark_.cells > kMaxPlacemarkCells)
      return invalid("placemark {} has over {} values", placemarks_ + 1, kMaxPlacemarkCells);
    return status_ ? rows_.check() : status_;
  }

  Result<Sheet> sheet() {
    Sheet& sheet = rows_.sheet;
    if (sheet.records.size() == 0) return invalid("holds no points");
    if (std::ranges::count(sheet.names, "z") == 0)
      std::ranges::replace(sheet.names, kHeight, std::string_view("z"));
    if (has_shapes_) sheet.notes.emplace_back("its placemarks that have no point are not read");
    if (spans_folders_) {
      sheet.notes.push_back(
          fmt::format("the points of all its folders are read; --where {} picks one",
                      shell_word("folder=" + (first_folder_->empty() ? "NAME" : *first_folder_))));
    }
    return std::move(sheet);
  }

 private:
  /// The element that many levels above the one that is ending.
  [[nodiscard]] std::string_view above(std::size_t levels) const {
    return levels < open_.size() ? std::string_view(open_[open_.size() - 1 - levels]) : "";
  }

  void take(std::string_view name, std::string_view text) {
    const std::string_view parent = above(1);
    if (parent == "Folder" && name == "name") {
      folders_.back() = text;
    } else if (parent == "Placemark" && is_one_of(name, {"name", "description"})) {
      placemark_.add_field(name == "name" ? "Name" : name, text);
    } else if (is_one_of(parent, {"TimeStamp", "TimeSpan"}) && above(2) == "Placemark") {
      placemark_.add_field(name == "when" ? kTime : name, text);
    } else if (name == "SimpleData" || (parent == "Data" && name == "value")) {
      placemark_.add_field(field_, text);
    } else if (parent == "SimpleArrayData" && name == "value") {
      placemark_.add_entry(field_, text);
    } else if (parent == "Track" && name == "when") {
      placemark_.add_entry(kTime, text);
    } else if (parent == "Track" && name == "coord") {
      placemark_.add_point(text, split_at_blanks(text));
    } else if (parent == "Point" && name == "coordinates") {
      placemark_.add_point(text, split(text, ','));
    }
  }

  Result<> end_placemark() {
    ++placemarks_;
    has_shapes_ = has_shapes_ || placemark_.points == 0;
    for (const auto& [name, list] : placemark_.lists) {
      if (list.size() == placemark_.points) continue;
      return invalid("placemark {} has {} positions, but {} of {}", placemarks_, placemark_.points,
                     list.size(), excerpt(name));
    }
    const std::string folder = folders_.empty() ? "" : folders_.back();
    for (std::size_t point = 0; point < placemark_.points; ++point) {
      if (!first_folder_) first_folder_ = folder;
      spans_folders_ = spans_folders_ || folder != first_folder_;
      for (const auto& [name, list] : placemark_.lists) rows_.set(name, list[point]);
      for (const auto& [name, text] : placemark_.fields) rows_.set(name, text);
      rows_.set("folder", folder);
      rows_.end_row(static_cast<int>(rows_.sheet.records.size()) + 1);
      FLOTILLA_TRY(rows_.check());
    }
    return {};
  }

  NamedCells rows_{kTime};
  Result<> status_;
  std::vector<std::string> open_;     ///< The elements that have yet to end.
  std::vector<std::string> folders_;  ///< The names of the folders among them.
  std::string text_;
  std::string field_;
  Placemark placemark_;
  std::size_t placemarks_ = 0;
  std::optional<std::string> first_folder_;
  bool spans_folders_ = false;
  bool has_shapes_ = false;
};

bool is_kml(const Source& source) {
  return markup_head(source).find("<kml") != std::string::npos ||
         source.has_extension({".kml", ".kmz"});
}

Result<Sheet> read_kml(Source& source, const TableFormat& /*options*/) {
  PlacemarkCollector collector;
  FLOTILLA_TRY(source.head().starts_with("PK") ? read_zipped_xml(source, "*.kml", collector)
                                               : read_markup(source, Markup::kXml, collector));
  return collector.sheet();
}

}  // namespace

const Format kKml{.max_mb = 2048, .recognises = is_kml, .read = read_kml};

}  // namespace flotilla::table
