#include "messages/record/names.hpp"

#include <google/protobuf/descriptor.h>

#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

template <class Enum>
Result<Enum> parse_enum(std::string_view name, const char* what) {
  const auto& type = *google::protobuf::GetEnumDescriptor<Enum>();
  for (int i = 0; i < type.value_count(); ++i) {
    if (spelled(type.value(i)->name()) == name) return static_cast<Enum>(type.value(i)->number());
  }
  return invalid("unknown {} '{:.64}'", what, name);
}

}  // namespace

std::string name_of(pb::Stage stage) { return spelled(pb::Stage_Name(stage)); }
std::string name_of(pb::BoatState::Kind state) { return spelled(pb::BoatState::Kind_Name(state)); }
std::string name_of(pb::Event::Kind kind) { return spelled(pb::Event::Kind_Name(kind)); }

Result<pb::BoatState::Kind> parse_boat_state(std::string_view name) {
  return parse_enum<pb::BoatState::Kind>(name, "boat state");
}

Result<pb::Event::Kind> parse_event_kind(std::string_view name) {
  return parse_enum<pb::Event::Kind>(name, "event");
}

}  // namespace flotilla
