#include "app/web/live/access.hpp"

#include <arpa/inet.h>
#include <openssl/crypto.h>
#include <strings.h>

#include <algorithm>
#include <charconv>

namespace flotilla::web {
namespace {

constexpr std::size_t kShortestToken = 16;

struct HostAndPort {
  std::string host;
  std::string port;
};

HostAndPort split(const std::string& text) {
  const std::size_t colon = text.ends_with(']') ? std::string::npos : text.rfind(':');
  HostAndPort parts{text.substr(0, colon), colon < text.size() ? text.substr(colon + 1) : ""};
  if (parts.host.starts_with('[') && parts.host.ends_with(']'))
    parts.host = parts.host.substr(1, parts.host.size() - 2);
  return parts;
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1)
    return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
  return host == "::1" || strcasecmp(host.c_str(), "localhost") == 0;
}

bool bears_token(const std::string& authorization, const std::string& token) {
  const std::string expected = "Bearer " + token;
  return authorization.size() == expected.size() &&
         CRYPTO_memcmp(authorization.data(), expected.data(), expected.size()) == 0;
}

}  // namespace

Result<HttpAddress> parse_http_address(const std::string& text, const std::string& token) {
  const auto [host, port] = split(text);
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (host.empty() || host.find('/') != std::string::npos || error != std::errc{} ||
      end != port.data() + port.size()) {
    return invalid("'{}' is not HOST:PORT, such as 127.0.0.1:8080", text);
  }
  const bool printable = std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; });
  if (!token.empty() && (token.size() < kShortestToken || !printable)) {
    return invalid("{} must be at least {} ASCII characters, with no spaces", kTokenVariable,
                   kShortestToken);
  }
  if (token.empty() && !is_loopback(host)) {
    return invalid(
        "{} is not a loopback address, so anyone who reaches it could command the fleet. Set {} "
        "to a secret, such as the output of `openssl rand -hex 16`",
        host, kTokenVariable);
  }
  return HttpAddress{host, number};
}

std::optional<Denial> check_access(const Caller& caller, const std::string& token,
                                   bool wants_data) {
  // A website can point its own name at 127.0.0.1, but its requests still carry that name.
  if (token.empty() && !is_loopback(split(caller.host).host))
    return Denial{403, "without a token, only localhost and loopback addresses are served"};
  if (!wants_data) return {};

  const bool own_origin = caller.origin.empty() || caller.origin == "http://" + caller.host ||
                          caller.origin == "https://" + caller.host;
  const bool own_site = caller.fetch_site.empty() || caller.fetch_site == "same-origin" ||
                        caller.fetch_site == "none";
  if (!own_origin || !own_site) return Denial{403, "other websites may not use this mission"};
  if (!token.empty() && !bears_token(caller.authorization, token))
    return Denial{401, "give the mission's token, as 'Authorization: Bearer TOKEN'"};
  return {};
}

}  // namespace flotilla::web
