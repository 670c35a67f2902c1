#pragma once

#include <google/protobuf/message.h>

#include <string>
#include <string_view>

#include "core/options.hpp"
#include "core/result.hpp"

namespace flotilla {

/// A field's type, bounds and choices, as its .proto file declares them.
OptionSpec spec_of(const google::protobuf::FieldDescriptor& field);

/// Checks every field against the bounds in its .proto file. Errors name the field by its path.
Result<> validate(const google::protobuf::Message& message);

/// An enum value as users spell it: GPS_LOSS is "gps-loss".
std::string spelled(std::string_view enum_name);

/// Boats, parameters and keys are named by 1 to 64 bytes of UTF-8 with no control characters.
Result<> validate_name(std::string_view name);

}  // namespace flotilla
