#include "app/outputs/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "app/outputs/geo/coordinates.hpp"
#include "app/outputs/geo/line_geometry.hpp"
#include "app/outputs/text/csv.hpp"
#include "messages/convert/convert.hpp"

namespace flotilla {

std::vector<Track> tracks_of(const pb::Record& record) {
  std::vector<Track> tracks;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const pb::StoredEntry& stored : record.entries()) {
    if (!stored.entry().has_track()) continue;
    const auto [place, is_new] =
        places.try_emplace({stored.boat(), stored.journal()}, tracks.size());
    if (is_new) tracks.push_back({stored.boat(), stored.journal(), {}});
    tracks[place->second].points.push_back(&stored.entry());
  }
  std::ranges::stable_sort(tracks, {}, &Track::boat);
  return tracks;
}

double sailed_m(const Track& track, double time_s) {
  const auto odometer_m = [&](const pb::Entry* point) {
    return point->track().travelled_m() - track.points.front()->track().travelled_m();
  };
  const auto next = std::ranges::upper_bound(track.points, time_s, {}, &pb::Entry::time_s);
  if (next == track.points.begin()) return 0;
  const pb::Entry* last = *std::prev(next);
  if (next == track.points.end()) return odometer_m(last);
  return std::lerp(odometer_m(last), odometer_m(*next),
                   (time_s - last->time_s()) / ((*next)->time_s() - last->time_s()));
}

std::optional<Approach> closest_approach(const std::vector<Track>& tracks) {
  std::vector<std::vector<TrackFix>> fixes(tracks.size());
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    for (const pb::Entry* point : tracks[i].points)
      fixes[i].push_back(
          {from_message(point->position()), point->time_s(), 0, 0, point->track().ashore()});
  }
  return closest_approach(fixes, [&](std::size_t one, std::size_t other) {
    return tracks[one].boat != tracks[other].boat;
  });
}

std::string tracks_csv(const std::vector<Track>& tracks, const Scenario& scenario) {
  std::string text = scenario.water().origin() ? "boat,time_s,lon,lat\n" : "boat,time_s,x_m,y_m\n";
  const Track* last_track = nullptr;
  double last_s = 0;
  for (const Track& track : tracks) {
    const std::string boat = csv_text(track.boat);
    bool was_afloat = false;
    for (const pb::Entry* point : track.points) {
      const bool launches = !was_afloat && !point->track().ashore();
      // A row with no place keeps a reader from drawing the boat where it was not.
      if (launches && last_track != nullptr && last_track->boat == track.boat)
        text += fmt::format("{},{:.4f},NaN,NaN\n", boat, (last_s + point->time_s()) / 2);
      if (launches || was_afloat) {
        last_track = &track;
        last_s = point->time_s();
        text += fmt::format("{},{:.4f},{}\n", boat, last_s,
                            coordinates(from_message(point->position()), scenario));
      }
      was_afloat = !point->track().ashore();
    }
  }
  return text;
}

std::string tracks_geojson(const std::vector<Track>& tracks, const Scenario& scenario) {
  std::string text = R"({"type": "FeatureCollection", "features": [)";
  for (const Track& track : tracks) {
    const nlohmann::json properties = {
        {"boat", track.boat},
        {"journal", track.journal},
        {"travelled_m", std::round(track.points.back()->track().travelled_m())}};
    Path path;
    for (const pb::Entry* point : track.points) path.push_back(from_message(point->position()));
    text += fmt::format(R"({}{{"type": "Feature", "properties": {}, "geometry": {}}})",
                        &track == &tracks.front() ? "\n" : ",\n", properties.dump(),
                        line_geometry(path, scenario.water().spec().origin));
  }
  return text + "\n]}\n";
}

}  // namespace flotilla
