#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "actors/coordinator/record/mission_record.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// Where a boat that is added beside the coordinator launches, and at what pace its world runs.
struct LaunchSlot {
  std::uint32_t number = 0;
  double time_scale = 1;
};

/// Answers requests for the mission spec, and hands out the slots that spread launches round the
/// shore.
class SpecServer {
 public:
  /// The first `reserved_slots` belong to boats that start with the mission.
  SpecServer(const Scenario& scenario, MissionRecord& record, std::uint32_t reserved_slots)
      : scenario_(scenario), record_(record), reserved_slots_(reserved_slots) {}

  /// A spec can be megabytes, so they go out at a bounded rate, and one that may still be on its
  /// way is not repeated: orders would queue behind the copies. Askers try again.
  void handle_request(const Message& request, double now_s, Effects& effects);
  /// Returns the first.
  std::uint32_t take_launch_slots(std::uint32_t count);

 private:
  struct Client {
    std::string connection;
    std::uint32_t first_launch_slot = 0;
    double next_reply_s = 0;
    std::uint64_t offset = 0;  ///< Of the part that was last sent.
  };

  [[nodiscard]] pb::MissionSpec spec_for(const pb::SpecRequest& request) const;
  /// A real boat on a slow radio gets its spec in parts, each of which it asks for.
  void send_part(const Message& request, Client& client, double now_s, Effects& effects);

  const Scenario& scenario_;
  MissionRecord& record_;
  std::uint32_t reserved_slots_;
  std::deque<Client> recent_clients_;
  double next_reply_s_ = 0;
  std::string packed_spec_;  ///< Made on first use.
};

}  // namespace flotilla
