#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/result.hpp"

namespace flotilla {

/// A file that only grows at its end. A power cut may lose whatever is not yet synced.
class LogFile {
 public:
  virtual ~LogFile() = default;

  /// Empty if there is no file yet.
  virtual Result<std::string> read() = 0;
  /// Replaces everything from `offset` on. A failure may leave part of `bytes` behind.
  virtual Result<> write_at(std::size_t offset, std::string_view bytes) = 0;
  virtual Result<> sync() = 0;
};

}  // namespace flotilla
