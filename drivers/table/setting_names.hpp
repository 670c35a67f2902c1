#pragma once

#include <string>
#include <string_view>

namespace flotilla {

/// What the user of a table calls its settings, for advice. One that is empty cannot be set.
struct SettingNames {
  std::string x = "--x";
  std::string y = "--y";
  std::string crs = "--crs";
  std::string decimal = "--decimal";
  std::string encoding = "--encoding";
  std::string header_line = "--header-line";
  std::string degrees = "--degrees";
  std::string track = "--track";

  /// The keys of that section of a mission file.
  static SettingNames of_section(const std::string& section);
};

/// As the user would type it: after a flag, or in a mission file.
std::string with_value(std::string_view setting, std::string_view value);
std::string with_value(std::string_view setting, int value);

}  // namespace flotilla
