#include "core/checksum.hpp"

#include <boost/crc.hpp>

namespace flotilla {

std::uint32_t checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

}  // namespace flotilla
