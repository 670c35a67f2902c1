#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/level/networks.hpp"
#include "core/result.hpp"

namespace flotilla {

inline constexpr std::uint32_t kNetworksFormatVersion = 1;
inline constexpr std::size_t kMaxNetworksBytes = 4'000'000;

std::string write_networks(const level::Networks& networks);
Result<level::Networks> parse_networks(std::string_view bytes);

}  // namespace flotilla
