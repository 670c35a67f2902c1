#include "messages/wire/spec_parts.hpp"

#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>

#include "core/checksum.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla {

namespace io = google::protobuf::io;

std::string pack(const pb::MissionSpec& spec) {
  std::string packed;
  {
    io::StringOutputStream bytes(&packed);
    io::GzipOutputStream compressor(&bytes);
    io::CodedOutputStream coder(&compressor);
    coder.SetSerializationDeterministic(true);
    spec.SerializeToCodedStream(&coder);
  }
  return packed;
}

std::size_t part_bytes(const pb::Mission& mission) {
  const pb::RadioSettings& radio = mission.radio();
  return radio.has_rate_bps() ? static_cast<std::size_t>(radio.rate_bps() / 8 * kPartS) : SIZE_MAX;
}

pb::SpecPart part_of(const std::string& packed, std::uint64_t offset, std::size_t max_bytes) {
  pb::SpecPart part;
  part.set_checksum(checksum(packed));
  part.set_size(packed.size());
  part.set_offset(std::min<std::uint64_t>(offset, packed.size()));
  part.set_data(packed.substr(part.offset(), max_bytes));
  return part;
}

Result<std::optional<pb::MissionSpec>> gather(const pb::SpecPart& part, pb::SpecPart& gathered) {
  if (part.checksum() != gathered.checksum() || part.size() != gathered.size()) {
    gathered = part;
    gathered.clear_data();
  }
  std::string& data = *gathered.mutable_data();
  if (part.offset() == data.size()) data += part.data();
  if (data.size() < gathered.size()) return std::nullopt;

  io::ArrayInputStream bytes(data.data(), static_cast<int>(data.size()));
  io::GzipInputStream decompressor(&bytes);
  pb::MissionSpec spec;
  if (checksum(data) != gathered.checksum() || !spec.ParseFromZeroCopyStream(&decompressor)) {
    gathered.Clear();
    return std::nullopt;
  }
  FLOTILLA_TRY(validate(spec));
  spec.set_mission_time_s(part.mission_time_s());
  return spec;
}

}  // namespace flotilla
