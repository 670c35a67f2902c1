#include "drivers/table/setting_names.hpp"

#include <fmt/format.h>

#include "drivers/table/text.hpp"

namespace flotilla {
namespace {

bool is_flag(std::string_view setting) { return setting.starts_with("--"); }

}  // namespace

SettingNames SettingNames::of_section(const std::string& section) {
  return {.x = section + ".x",
          .y = section + ".y",
          .crs = section + ".crs",
          .decimal = section + ".decimal",
          .encoding = section + ".encoding",
          .header_line = section + ".header_line",
          .degrees = "",
          .track = ""};
}

std::string with_value(std::string_view setting, std::string_view value) {
  return is_flag(setting) ? fmt::format("{} {}", setting, table::shell_word(value))
                          : fmt::format("{} = {:?}", setting, value);
}

std::string with_value(std::string_view setting, int value) {
  return fmt::format("{}{}{}", setting, is_flag(setting) ? " " : " = ", value);
}

}  // namespace flotilla
