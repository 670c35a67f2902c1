#pragma once

#include <fmt/core.h>

#include <string>
#include <tl/expected.hpp>
#include <type_traits>
#include <utility>

namespace flotilla {

/// An expected failure, worded for the operator: the file, the place and the cause.
struct Error {
  enum class Kind {
    kInvalid,  ///< Wrong usage or input: exit status 2.
    kFailed,   ///< Went wrong while running: exit status 1.
  };
  Kind kind = Kind::kFailed;
  std::string message;
};

template <class T = void>
using Result = tl::expected<T, Error>;

template <class... Args>
tl::unexpected<Error> invalid(fmt::format_string<Args...> text, Args&&... args) {
  return tl::unexpected(
      Error{Error::Kind::kInvalid, fmt::format(text, std::forward<Args>(args)...)});
}

template <class... Args>
tl::unexpected<Error> failed(fmt::format_string<Args...> text, Args&&... args) {
  return tl::unexpected(
      Error{Error::Kind::kFailed, fmt::format(text, std::forward<Args>(args)...)});
}

/// Puts "`place`: " before the message of a failed result.
template <class T>
Result<T> in_context(const std::string& place, Result<T> result) {
  if (!result) result.error().message = place + ": " + result.error().message;
  return result;
}

namespace detail {
template <class T>
T take_value([[maybe_unused]] Result<T>& result) {
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}
}  // namespace detail

}  // namespace flotilla

/// Yields the value of a Result, or returns its error from the enclosing function.
#define FLOTILLA_TRY(...)                                     \
  __extension__({                                             \
    auto tried_result = (__VA_ARGS__);                        \
    if (!tried_result) {                                      \
      return tl::unexpected(std::move(tried_result.error())); \
    }                                                         \
    ::flotilla::detail::take_value(tried_result);             \
  })
