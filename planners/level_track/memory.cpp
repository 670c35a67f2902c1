#include "planners/level_track/memory.hpp"

#include <iomanip>
#include <limits>
#include <sstream>

namespace flotilla::level_track {

std::string save(const Memory& memory) {
  std::ostringstream text;
  text << std::setprecision(std::numeric_limits<double>::max_digits10);
  text << std::quoted(memory.search) << '\n';
  for (const Point place : memory.shunned) text << "shunned " << place.x << ' ' << place.y << '\n';
  for (const Team& team : memory.teams) {
    text << "team " << team.meeting.x << ' ' << team.meeting.y << ' ' << team.turned << ' '
         << team.set_out << ' ' << team.steps << '\n';
    for (const auto& [name, stops] : team.boats)
      text << "boat " << std::quoted(name) << ' ' << stops << '\n';
  }
  return text.str();
}

Memory load(const std::string& text) {
  std::istringstream words(text);
  Memory memory;
  words >> std::quoted(memory.search);
  for (std::string word; words >> word;) {
    if (word == "shunned") {
      Point& place = memory.shunned.emplace_back();
      words >> place.x >> place.y;
    } else if (word == "team") {
      Team& team = memory.teams.emplace_back();
      words >> team.meeting.x >> team.meeting.y >> team.turned >> team.set_out >> team.steps;
    } else if (word == "boat" && !memory.teams.empty() && words >> std::quoted(word)) {
      words >> memory.teams.back().boats[word];
    } else {
      return {};
    }
    if (!words) return {};
  }
  return memory;
}

}  // namespace flotilla::level_track
