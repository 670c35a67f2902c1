#include "app/onboard/boat_folder.hpp"

#include "core/water/local_frame.hpp"
#include "drivers/storage/files.hpp"
#include "messages/convert/convert.hpp"

namespace flotilla {

namespace fs = std::filesystem;

fs::path BoatFolder::journal_file(const std::string& mission) const {
  return folder_ / safe_file_name(mission + ".journal");
}

Result<JournalContents> BoatFolder::journal(const std::string& mission) const {
  const fs::path file = journal_file(mission);
  return in_context(file, parse_journal(FLOTILLA_TRY(open_log_file(file)->read())));
}

Result<> BoatFolder::enter_mission(const pb::MissionSpec& spec) const {
  const std::optional<pb::MissionSpec> last = FLOTILLA_TRY(mission());
  if (last && last->mission_id() != spec.mission_id()) FLOTILLA_TRY(note_home_if_away(*last));
  return cache_.make_current(spec);
}

Result<> BoatFolder::note_home_if_away(const pb::MissionSpec& earlier) const {
  constexpr double kDockMargins = 3;  // The crew brings a boat in across the margin.
  const JournalContents past = FLOTILLA_TRY(journal(earlier.mission_id()));
  if (!past.header || past.entries.empty())
    return {};  // It never set out, so any older note holds.
  const Point home = from_message(past.header->home());
  if (distance_m(from_message(past.entries.back().position()), home) <=
      kDockMargins * earlier.mission().map().shore_margin_m()) {
    fs::remove(home_file());
    return {};
  }
  const LonLat place = to_lon_lat({earlier.origin().x(), earlier.origin().y()}, home);
  pb::Place note;
  note.set_x(place.lon);
  note.set_y(place.lat);
  return replace_file(home_file(), note.SerializeAsString());
}

Result<> BoatFolder::leave_mission() const {
  fs::remove(home_file());
  return cache_.retire();
}

Result<std::optional<pb::Place>> BoatFolder::earlier_home() const {
  if (!fs::exists(home_file())) return std::nullopt;
  pb::Place place;
  if (!place.ParseFromString(FLOTILLA_TRY(read_file(home_file()))))
    return invalid("{} is damaged; remove it, and give `home` in the boat's settings",
                   home_file().string());
  return place;
}

}  // namespace flotilla
