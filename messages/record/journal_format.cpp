#include "messages/record/journal_format.hpp"

#include <boost/endian/conversion.hpp>

#include "core/checksum.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

constexpr std::size_t kFrameHeadBytes = 8;
constexpr std::size_t kMaxPayloadBytes = 1 << 16;

/// The payload of the whole frame at the start of `bytes`, if there is one.
std::optional<std::string_view> frame_at(std::string_view bytes) {
  if (bytes.size() < kFrameHeadBytes) return {};
  const auto* head = reinterpret_cast<const unsigned char*>(bytes.data());
  const std::size_t size = boost::endian::load_little_u32(head);
  if (size == 0 || size > std::min(kMaxPayloadBytes, bytes.size() - kFrameHeadBytes)) return {};
  const std::string_view payload = bytes.substr(kFrameHeadBytes, size);
  if (checksum(payload) != boost::endian::load_little_u32(head + 4)) return {};
  return payload;
}

Result<> add_record(std::string_view payload, JournalContents& contents) {
  const bool is_header = !contents.header;
  google::protobuf::Message* message = nullptr;
  if (is_header) {
    message = &contents.header.emplace();
  } else {
    message = &contents.entries.emplace_back();
  }
  if (!message->ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return invalid("not a journal record");
  }
  if (const auto version = contents.header->format_version();
      version < 1 || version > kJournalFormatVersion) {
    return invalid("the journal has format version {}, and this release reads versions 1 to {}",
                   version, kJournalFormatVersion);
  }
  if (!is_header && contents.entries.back().has_zones()) {
    contents.zones = contents.entries.back().zones();
    contents.entries.pop_back();
    return validate(contents.zones);
  }
  if (!is_header && contents.entries.back().index() != contents.entries.size()) {
    return invalid("entry {} is out of sequence", contents.entries.back().index());
  }
  return validate(*message);
}

}  // namespace

Result<> parse_whole_frames(std::string_view bytes, JournalContents& contents) {
  while (const auto payload = frame_at(bytes.substr(contents.whole_bytes))) {
    if (const auto added = add_record(*payload, contents); !added) {
      return invalid("at byte {}: {}", contents.whole_bytes, added.error().message);
    }
    contents.whole_bytes += kFrameHeadBytes + payload->size();
  }
  return {};
}

Result<JournalContents> parse_journal(std::string_view bytes) {
  JournalContents contents;
  FLOTILLA_TRY(parse_whole_frames(bytes, contents));
  for (std::size_t at = contents.whole_bytes + 1; at < bytes.size(); ++at) {
    if (frame_at(bytes.substr(at))) {
      return invalid(
          "damaged at byte {}, with whole entries after it; move it aside to start afresh",
          contents.whole_bytes);
    }
  }
  return contents;
}

void append_frame(const google::protobuf::Message& message, std::string& bytes) {
  const std::string payload = message.SerializeAsString();
  unsigned char head[kFrameHeadBytes];
  boost::endian::store_little_u32(head, payload.size());
  boost::endian::store_little_u32(head + 4, checksum(payload));
  bytes.append(std::begin(head), std::end(head)).append(payload);
}

}  // namespace flotilla
