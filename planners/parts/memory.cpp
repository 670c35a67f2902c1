#include "planners/parts/memory.hpp"

#include <fmt/format.h>

#include "planners/parts/memory.pb.h"

namespace flotilla {

std::string save_memory(const google::protobuf::MessageLite& state, std::uint32_t version) {
  memory::Envelope envelope;
  envelope.set_type(std::string(state.GetTypeName()));
  envelope.set_version(version);
  envelope.set_state(state.SerializeAsString());
  return envelope.SerializeAsString();
}

std::uint32_t load_memory(const std::string& memory, google::protobuf::MessageLite& state,
                          std::uint32_t newest) {
  if (memory.empty()) return 0;
  memory::Envelope envelope;
  if (!envelope.ParseFromString(memory) || !envelope.has_state() || envelope.version() == 0)
    throw UnreadableMemory("it is damaged");
  if (envelope.type() != state.GetTypeName()) {
    throw UnreadableMemory(
        fmt::format("it is a {:.100}, not a {}", envelope.type(), state.GetTypeName()));
  }
  if (envelope.version() > newest) {
    throw UnreadableMemory(fmt::format("it has version {}, and this planner reads up to {}",
                                       envelope.version(), newest));
  }
  if (!state.ParseFromString(envelope.state())) throw UnreadableMemory("it is damaged");
  return envelope.version();
}

bool is_text_memory(const std::string& memory) {
  constexpr char kEnvelopeTag = 0x0a;  // Of its first field. No text memory began with a newline.
  return !memory.empty() && memory.front() != kEnvelopeTag;
}

}  // namespace flotilla
