#pragma once

#include <optional>
#include <string>

#include "core/result.hpp"

namespace flotilla::web {

inline constexpr const char* kTokenVariable = "FLOTILLA_HTTP_TOKEN";

struct HttpAddress {
  std::string host;  ///< An IPv6 address is without its brackets.
  int port = 0;      ///< Zero asks for any free one.
};

/// From HOST:PORT. Any host but this machine's loopback needs a token.
Result<HttpAddress> parse_http_address(const std::string& text, const std::string& token);

/// The headers of a request that bear on whether it is answered. Absent ones are empty.
struct Caller {
  std::string host;
  std::string origin = {};
  std::string fetch_site = {};
  std::string authorization = {};
};

struct Denial {
  int http_status = 0;
  std::string reason;
};

/// `wants_data` is false for the page itself, which holds nothing of the mission.
std::optional<Denial> check_access(const Caller& caller, const std::string& token, bool wants_data);

}  // namespace flotilla::web
