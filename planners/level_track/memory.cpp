#include "planners/level_track/memory.hpp"

#include <iomanip>
#include <sstream>

#include "planners/level_track/memory.pb.h"
#include "planners/parts/memory_messages.hpp"

namespace flotilla::level_track {
namespace {

using State = flotilla::memory::LevelTrackState;

/// The search's memory in quotes, then a line for each failed start, team, and boat of that team.
Memory load_text(const std::string& text) {
  std::istringstream words(text);
  Memory memory;
  words >> std::quoted(memory.search);
  for (std::string word; words >> word;) {
    if (word == "shunned") {
      Point& place = memory.failed_starts.emplace_back();
      words >> place.x >> place.y;
    } else if (word == "team") {
      Team& team = memory.teams.emplace_back();
      words >> team.rendezvous.x >> team.rendezvous.y >> team.reversed >> team.tracking >>
          team.steps;
    } else if (word == "boat" && !memory.teams.empty() && words >> std::quoted(word)) {
      words >> memory.teams.back().boats[word];
    } else {
      words.setstate(std::ios::failbit);
    }
    if (!words) throw UnreadableMemory("it is text, but not a list of teams");
  }
  return memory;
}

}  // namespace

std::string save(const Memory& memory) {
  State state;
  for (const Team& team : memory.teams) {
    State::Team& message = *state.add_teams();
    message.set_rendezvous_x(team.rendezvous.x);
    message.set_rendezvous_y(team.rendezvous.y);
    message.set_reversed(team.reversed);
    message.set_tracking(team.tracking);
    message.set_steps(team.steps);
    for (const auto& [name, stops] : team.boats) {
      State::Member& member = *message.add_members();
      member.set_boat(name);
      member.set_stops_at_start(stops);
    }
  }
  *state.mutable_failed_starts() = to_memory(memory.failed_starts);
  state.set_search(memory.search);
  return save_memory(state);
}

Memory load(const std::string& saved) {
  if (is_text_memory(saved)) return load_text(saved);
  State state;
  load_memory(saved, state);
  Memory memory{{}, from_memory(state.failed_starts()), state.search()};
  for (const State::Team& message : state.teams()) {
    Team& team = memory.teams.emplace_back(Team{{message.rendezvous_x(), message.rendezvous_y()},
                                                message.reversed(),
                                                message.tracking(),
                                                message.steps()});
    for (const State::Member& member : message.members())
      team.boats[member.boat()] = member.stops_at_start();
  }
  return memory;
}

}  // namespace flotilla::level_track
