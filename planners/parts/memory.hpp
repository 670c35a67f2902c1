#pragma once

// Typed, versioned planner memory. Describe the state in a .proto file in the planner's folder: the
// build finds it.

#include <cstdint>
#include <stdexcept>
#include <string>

namespace google::protobuf {
class MessageLite;
}

namespace flotilla {

/// A planner throws this if it cannot read its memory. The session logs the cause, and then has the
/// planner start again from an empty one.
class UnreadableMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// For `Plan::memory`: `state`, with the name of its type and `version`, which counts from 1.
std::string save_memory(const google::protobuf::MessageLite& state, std::uint32_t version = 1);

/// Fills `state` from `PlanRequest::memory`, and returns the version that was saved, or 0 for an
/// empty memory. Throws `UnreadableMemory` if it is damaged, of another type, or past `newest`.
std::uint32_t load_memory(const std::string& memory, google::protobuf::MessageLite& state,
                          std::uint32_t newest = 1);

/// Whether it is the unversioned text that missions stored by release 0.1 hold.
bool is_text_memory(const std::string& memory);

}  // namespace flotilla
