#pragma once

#include <optional>

#include "actors/boat/reporting/journal.hpp"
#include "actors/runtime/machine.hpp"
#include "core/mission/disc.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// When a boat sends a heartbeat, and how much goes in it. On a slow radio it sends
/// early only with news that the coordinator must act on, and leaves out what is known. It sends
/// fewer entries while answers are late, since the whole fleet shares the link.
class Uplink {
 public:
  explicit Uplink(const Scenario& scenario);

  /// Whether the radio is sure to reach that far.
  [[nodiscard]] bool reaches(Point position) const { return !reach_ || reach_->contains(position); }

  /// `round_trip_s` is in mission time.
  void note_answer(double round_trip_s);
  /// Part of its backlog is acknowledged, so the next may follow.
  void note_delivery(double now_s);
  void note_sample(double now_s);
  /// The next heartbeat is due at once.
  void hasten(double now_s) { due_s_ = now_s; }

  [[nodiscard]] double due_s() const { return due_s_; }
  [[nodiscard]] bool is_due(const pb::Report& latest, double now_s) const;
  /// Adds the journal's part to a heartbeat that is otherwise whole, and trims it for the radio.
  void send(pb::Envelope heartbeat, const Journal& journal, double period_s, Effects& effects);

 private:
  std::optional<Disc> reach_;
  bool is_rate_limited_;
  int max_entries_ = Journal::kEntriesPerHeartbeat;
  int window_entries_ = max_entries_;
  bool is_congested_ = false;
  pb::Report reported_;
  double due_s_ = 0;
  bool is_answered_ = false;  ///< Its latest heartbeat.
};

}  // namespace flotilla
