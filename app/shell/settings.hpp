#pragma once

#include <google/protobuf/message.h>

#include <filesystem>
#include <string>

#include "core/result.hpp"

namespace flotilla {

// A .proto message is the schema of a settings file: its fields are the keys, and their options
// the defaults and bounds. Errors name the file, the line and the key.

Result<> read_settings(const std::filesystem::path& file, google::protobuf::Message& settings);

/// Sets a dotted key. The value is TOML, or else plain text, so that quotes are seldom needed.
Result<> set_key(const std::string& key, const std::string& value,
                 google::protobuf::Message& settings);

/// The settings that are set, as a file that `read_settings` reads back.
std::string to_toml(const google::protobuf::Message& settings);

}  // namespace flotilla
