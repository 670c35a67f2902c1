#pragma once

#include <cstdint>
#include <string_view>

namespace flotilla {

/// CRC-32.
std::uint32_t checksum(std::string_view bytes);

}  // namespace flotilla
