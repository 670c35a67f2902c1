#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "core/options.hpp"

namespace flotilla::reply {

inline std::string_view trimmed(std::string_view text, std::string_view padding = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

/// An exponent must have its sign, so that one garbled byte cannot turn 7.01 into 7e01.
inline std::optional<double> number_in(std::string_view text) {
  constexpr std::size_t kNone = std::string_view::npos;
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::size_t exponent = text.find_first_of("eE");
  if (exponent != kNone && text.find_first_of("+-", exponent) != exponent + 1) return {};
  if (text.find_first_not_of("0123456789.+-eE") != kNone) return {};
  const Result<double> number = parse_number(text);
  return number ? std::optional(*number) : std::nullopt;
}

}  // namespace flotilla::reply
