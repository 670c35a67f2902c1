#include "actors/boat/reporting/track_log.hpp"

#include <algorithm>

#include "messages/convert/convert.hpp"

namespace flotilla {

TrackLog::TrackLog(Vehicle& vehicle, const Journal& journal, double tolerance_m)
    : vehicle_(vehicle), odometer_(0, {}), thinner_(tolerance_m) {
  const std::optional<pb::Entry>& last = journal.last_track_point();
  if (!last) return;
  written_s_ = last->time_s();
  written_m_ = last->track().travelled_m();
  odometer_ = Odometer(written_m_, from_message(last->position()));
}

void TrackLog::observe(const VehicleState& state, std::optional<Point> fix, double time_s) {
  has_true_track_ = state.true_position.has_value();
  odometer_.update(state.travelled_m, has_true_track_ ? state.true_position : fix);
  vehicle_m_ = state.travelled_m;
  if (!has_true_track_ && fix)
    thinner_.observe({*fix, time_s, state.travelled_m, state.range_left_m}, settled_);
}

void TrackLog::write(Journal& journal, unsigned sortie, bool to_now) {
  if (has_true_track_) {
    settled_ = vehicle_.true_track(written_s_.value_or(-HUGE_VAL), to_now || !written_s_);
    // What came before a new journal belongs to the one that it replaces.
    if (!written_s_ && !settled_.empty()) settled_ = {settled_.back()};
  } else if (to_now) {
    thinner_.close(settled_);
  }
  for (const TrackFix& fix : settled_) {
    written_s_ = fix.time_s;
    written_m_ = std::max(written_m_, odometer_.total_m() - (vehicle_m_ - fix.travelled_m));
    pb::Entry entry;
    entry.set_time_s(fix.time_s);
    *entry.mutable_position() = to_message(fix.position);
    pb::Entry::TrackPoint& point = *entry.mutable_track();
    point.set_travelled_m(written_m_);
    point.set_range_left_m(fix.range_left_m);
    if (fix.ashore) point.set_ashore(true);
    if (sortie > 0) point.set_sortie(sortie);
    journal.add(std::move(entry));
  }
  settled_.clear();
}

}  // namespace flotilla
