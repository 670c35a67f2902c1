#pragma once

#include <string>
#include <string_view>

namespace flotilla::web {

/// The whole page. It is a report if `json` holds one, and the live page if `json` is empty.
std::string page_html(std::string_view json);

std::string base64(const std::string& bytes);

}  // namespace flotilla::web
