#include "actors/boat/track_recorder.hpp"

#include <algorithm>

#include "messages/convert.hpp"

namespace flotilla {

void TrackRecorder::observe(const Fix& fix, Journal& journal) {
  constexpr double kLongestGapS = 120;
  if (!recorded_) record(fix, journal);
  const bool rests = fix.position == previous_.position && fix.time_s > previous_.time_s;
  const bool due = sleeve_ && (rests || fix.time_s - recorded_->time_s > kLongestGapS);
  if (due || !extend_sleeve(fix.position)) {
    record(previous_, journal);
    extend_sleeve(fix.position);
  }
  previous_ = fix;
}

void TrackRecorder::close(Journal& journal) {
  if (sleeve_) record(previous_, journal);
}

bool TrackRecorder::extend_sleeve(Point position) {
  const Point chord = position - recorded_->position;
  const double chord_m = length_m(chord);
  if (sleeve_ && chord_m < sleeve_->length_m - tolerance_m_) return false;
  if (chord_m <= tolerance_m_) return true;

  const double spread_rad = std::asin(tolerance_m_ / chord_m);
  if (!sleeve_) sleeve_ = Sleeve{chord, -spread_rad, spread_rad, chord_m};
  const double turn_rad = std::atan2(cross(sleeve_->axis, chord), dot(sleeve_->axis, chord));
  if (turn_rad < sleeve_->right_rad || turn_rad > sleeve_->left_rad) return false;
  sleeve_->right_rad = std::max(sleeve_->right_rad, turn_rad - spread_rad);
  sleeve_->left_rad = std::min(sleeve_->left_rad, turn_rad + spread_rad);
  sleeve_->length_m = std::max(sleeve_->length_m, chord_m);
  return true;
}

void TrackRecorder::record(const Fix& fix, Journal& journal) {
  pb::Entry entry;
  entry.set_time_s(fix.time_s);
  *entry.mutable_position() = to_message(fix.position);
  entry.mutable_track()->set_travelled_m(fix.travelled_m);
  entry.mutable_track()->set_range_left_m(fix.range_left_m);
  journal.add(std::move(entry));
  recorded_ = fix;
  sleeve_.reset();
}

}  // namespace flotilla
