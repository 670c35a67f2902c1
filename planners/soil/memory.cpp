// As text, both memories were tours with one more under the name "": the unsold lots, or a point
// that marked the last round.

#include "planners/soil/memory.hpp"

#include "planners/parts/memory_messages.hpp"
#include "planners/soil/memory.pb.h"

namespace flotilla::soil {

AuctionMemory AuctionMemory::load(const std::string& memory) {
  if (is_text_memory(memory)) {
    AuctionMemory loaded;
    for (const auto& [name, places] : load_tours(memory)) {
      if (name.empty()) loaded.unsold_lots = places;
      if (!name.empty()) loaded.boats.push_back(name);
    }
    return loaded;
  }
  memory::AuctionState state;
  load_memory(memory, state);
  return {{state.boats().begin(), state.boats().end()}, from_memory(state.unsold_lots())};
}

std::string AuctionMemory::save() const {
  memory::AuctionState state;
  for (const std::string& name : boats) state.add_boats(name);
  *state.mutable_unsold_lots() = to_memory(unsold_lots);
  return save_memory(state);
}

MtspMemory MtspMemory::load(const std::string& memory) {
  if (is_text_memory(memory)) {
    MtspMemory loaded{load_tours(memory)};
    loaded.last_round = !loaded.tours[""].empty();
    loaded.tours.erase("");
    return loaded;
  }
  memory::MtspState state;
  load_memory(memory, state);
  return {from_memory(state.tours()), state.last_round()};
}

std::string MtspMemory::save() const {
  memory::MtspState state;
  *state.mutable_tours() = to_memory(tours);
  state.set_last_round(last_round);
  return save_memory(state);
}

}  // namespace flotilla::soil
