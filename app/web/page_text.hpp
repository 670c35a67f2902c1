#pragma once

#include <string_view>

// The build makes these from page/ and the installed Leaflet: see embed_page.cmake.

namespace flotilla::web {

extern const std::string_view kMarkup;
extern const std::string_view kStyle;
extern const std::string_view kScript;
extern const std::string_view kScriptSha256Hex;

}  // namespace flotilla::web
