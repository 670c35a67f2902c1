// GPX. Each element of a point that holds text is a column, however deep it lies in the point's
// extensions: that is where chart plotters put depth and water temperature.
#include <algorithm>
#include <array>

#include "drivers/table/formats/format.hpp"
#include "drivers/table/formats/markup.hpp"
#include "drivers/table/formats/named_cells.hpp"
#include "drivers/table/names.hpp"

namespace flotilla::table {
namespace {

/// The points of one kind.
struct Points {
  std::string_view element;
  std::string_view plural;
  NamedCells rows{"time"};

  [[nodiscard]] bool has_any_of(const std::vector<std::string>& values) const {
    return std::ranges::any_of(values, [&](const std::string& given) {
      return std::ranges::any_of(rows.sheet.names, [&](const std::string& name) {
        return may_name(given, name, kMaxColumns);
      });
    });
  }
};

class PointCollector final : public MarkupHandler {
 public:
  void start(std::string_view name, const Attributes& attributes) override {
    text_.clear();
    if (open_ != nullptr) return;
    if (name == "trk") track_ = {track_.number + 1, -1};
    if (name == "trkseg") ++track_.segment;
    const auto kind = std::ranges::find(kinds_, name, &Points::element);
    if (kind == kinds_.end()) return;
    open_ = &*kind;
    open_->rows.set(NamedCells::kLongitude, attributes("lon"));
    open_->rows.set(NamedCells::kLatitude, attributes("lat"));
    if (name != "trkpt") return;
    open_->rows.set("track_fid", std::to_string(track_.number));
    open_->rows.set("track_seg_id", std::to_string(track_.segment));
  }

  void text(std::string_view text) override {
    if (open_ != nullptr && text_.size() < kMaxMarkupCellBytes) text_ += text;
  }

  void end(std::string_view name) override {
    if (open_ == nullptr) return;
    NamedCells& rows = open_->rows;
    if (name == open_->element) {
      rows.end_row(static_cast<int>(rows.sheet.records.size()) + 1);
      open_ = nullptr;
    } else {
      rows.set(name, text_);
    }
    text_.clear();
  }

  [[nodiscard]] Result<> check() const override {
    for (const Points& kind : kinds_) FLOTILLA_TRY(kind.rows.check());
    return {};
  }

  /// A plotter saves its waypoints and routes in the same file as its track.
  Result<Sheet> sheet(const TableFormat& options) {
    const auto has_points = [](const Points& kind) { return kind.rows.sheet.records.size() > 0; };
    auto chosen = std::ranges::find_if(kinds_, [&](const Points& kind) {
      return has_points(kind) && kind.has_any_of(options.values);
    });
    if (chosen == kinds_.end()) chosen = std::ranges::find_if(kinds_, has_points);
    if (chosen == kinds_.end()) return invalid("holds no points");
    if (std::ranges::count_if(kinds_, has_points) > 1)
      chosen->rows.sheet.notes.push_back(fmt::format("only its {} are read", chosen->plural));
    return std::move(chosen->rows.sheet);
  }

 private:
  struct Place {
    int number = -1;
    int segment = -1;
  };

  std::array<Points, 3> kinds_ = {
      {{"trkpt", "track points"}, {"wpt", "waypoints"}, {"rtept", "route points"}}};
  Points* open_ = nullptr;
  Place track_;
  std::string text_;
};

bool is_gpx(const Source& source) {
  return markup_head(source).find("<gpx") != std::string::npos || source.has_extension({".gpx"});
}

Result<Sheet> read_gpx(Source& source, const TableFormat& options) {
  PointCollector collector;
  FLOTILLA_TRY(read_markup(source, Markup::kXml, collector));
  return collector.sheet(options);
}

}  // namespace

const Format kGpx{.max_mb = 2048, .recognises = is_gpx, .read = read_gpx};

}  // namespace flotilla::table
