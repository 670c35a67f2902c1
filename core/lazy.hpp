#pragma once

#include <mutex>
#include <optional>

namespace flotilla {

/// A value that is made once, on first use, by whichever thread asks first.
template <class T>
class Lazy {
 public:
  /// `make` fills the optional that it is given, so that `T` need not be movable.
  template <class Make>
  const T& get(const Make& make) const {
    std::call_once(made_, [&] { make(value_); });
    return *value_;
  }

 private:
  mutable std::once_flag made_;
  mutable std::optional<T> value_;
};

}  // namespace flotilla
