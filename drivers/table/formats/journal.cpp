// A Flotilla boat's journal. The mission spec beside it gives its frame and its parameters.
#include "core/water/local_frame.hpp"
#include "drivers/storage/spec_cache.hpp"
#include "drivers/table/formats/format.hpp"
#include "messages/record/journal_format.hpp"

namespace flotilla::table {
namespace {

bool is_journal(const Source& source) { return source.has_extension({".journal"}); }

Result<pb::MissionSpec> spec_beside(const Source& source, const std::string& mission) {
  auto spec = FLOTILLA_TRY(SpecCache(source.path().parent_path()).of_mission(mission));
  if (spec) return std::move(*spec);
  return invalid("is a journal of mission {}, and needs that mission's {} beside it", mission,
                 SpecCache::kFileName);
}

Result<Sheet> read_journal(Source& source, const TableFormat& /*options*/) {
  std::string bytes;
  FLOTILLA_TRY(
      source.read_bytes([&](std::string_view block, bool /*at_end*/) -> Result<std::size_t> {
        bytes += block;
        return block.size();
      }));
  const JournalContents journal = FLOTILLA_TRY(parse_journal(bytes));
  if (!journal.header) return invalid("is not a journal, or is an empty one");
  const pb::MissionSpec spec = FLOTILLA_TRY(spec_beside(source, journal.header->mission()));

  Sheet sheet{.names = {"lon", "lat", "time_s"}, .position_columns = {{0, 1}}, .time_column = 2};
  if (!spec.has_origin()) sheet.crs = "local";
  for (const pb::Parameter& parameter : spec.mission().parameters())
    sheet.names.push_back(parameter.name());
  for (const pb::Entry& entry : journal.entries) {
    if (!entry.has_sample()) continue;
    const Point position{entry.position().x(), entry.position().y()};
    const LonLat place = spec.has_origin()
                             ? to_lon_lat({spec.origin().x(), spec.origin().y()}, position)
                             : LonLat{position.x, position.y};
    for (const double number : {place.lon, place.lat, entry.time_s()})
      sheet.records.add_number(number);
    for (int i = 0; i < spec.mission().parameters_size(); ++i)
      sheet.records.add_number(i < entry.sample().values_size() ? entry.sample().values(i) : NAN);
    sheet.records.end_row(static_cast<int>(entry.sample().seq()));
    FLOTILLA_TRY(sheet.records.check_size());
  }
  if (sheet.records.size() == 0) return invalid("is a journal with no samples");
  return sheet;
}

}  // namespace

const Format kJournal{.max_mb = 128, .recognises = is_journal, .read = read_journal};

}  // namespace flotilla::table
