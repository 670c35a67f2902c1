#include "messages/convert/behaviour.hpp"

#include <algorithm>

#include "messages/convert/convert.hpp"

namespace flotilla {

pb::Entry::Tracking to_message(const ContourTarget& target) {
  pb::Entry::Tracking message;
  message.set_team_id(target.team_id);
  message.set_boats(target.boats);
  message.set_step(target.step);
  message.set_parameter(target.parameter);
  message.set_level(target.level);
  if (target.uphill_rad) message.set_uphill_rad(*target.uphill_rad);
  return message;
}

pb::TeamReadings to_message(const TeamReadings& shared) {
  pb::TeamReadings message;
  message.set_team_id(shared.team_id);
  const std::size_t count = std::min(shared.readings.size(), TeamReadings::kMaxReadings);
  for (const TeamReadings::Reading& reading : std::span(shared.readings).last(count)) {
    pb::TeamReadings::Reading& added = *message.add_readings();
    added.set_step(reading.step);
    added.set_value(reading.value);
    *added.mutable_place() = to_message(reading.place);
    *added.mutable_moved() = to_message(reading.moved);
  }
  return message;
}

TeamReadings from_message(const pb::TeamReadings& message) {
  TeamReadings shared{message.team_id()};
  for (const pb::TeamReadings::Reading& reading : message.readings()) {
    shared.readings.push_back({reading.step(), reading.value(), from_message(reading.place()),
                               from_message(reading.moved())});
  }
  return shared;
}

}  // namespace flotilla
