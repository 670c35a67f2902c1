#include "app/web/page.hpp"

#include <fmt/core.h>
#include <google/protobuf/stubs/strutil.h>

#include <boost/algorithm/hex.hpp>

#include "app/web/page_text.hpp"

namespace flotilla::web {

std::string base64(const std::string& bytes) {
  std::string text;
  google::protobuf::Base64Escape(bytes, &text);
  return text;
}

std::string page_html(std::string_view json) {
  // With no '<' in it, no name can end the element that holds the data.
  const std::string inert =
      google::protobuf::StringReplace(std::string(json), "<", "\\u003c", true);
  const std::string policy = fmt::format(
      "default-src 'none'; script-src 'sha256-{}'; style-src 'unsafe-inline'; img-src data:; "
      "connect-src 'self'; worker-src blob:; base-uri 'none'; form-action 'none'",
      base64(boost::algorithm::unhex(std::string(kScriptSha256Hex))));
  return fmt::format(fmt::runtime(kMarkup), fmt::arg("policy", policy), fmt::arg("style", kStyle),
                     fmt::arg("data", inert), fmt::arg("script", kScript));
}

}  // namespace flotilla::web
