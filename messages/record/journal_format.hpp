#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

inline constexpr std::uint32_t kJournalFormatVersion = 2;  ///< Format 1 had no zones.

struct JournalContents {
  std::optional<pb::JournalHeader> header;  ///< None in an empty journal.
  std::vector<pb::Entry> entries;
  pb::Zones zones;              ///< The latest that the boat had heard of.
  std::size_t whole_bytes = 0;  ///< Anything after this is a write that never finished.
};

/// A journal is a header and then entries, each framed as a length, a CRC-32 and a message.
/// A torn end is dropped. Damage with whole entries after it is an error, so none is lost unseen.
Result<JournalContents> parse_journal(std::string_view bytes);

/// Adds the whole frames that follow `contents.whole_bytes`, which `bytes` must reach.
Result<> parse_whole_frames(std::string_view bytes, JournalContents& contents);

void append_frame(const google::protobuf::Message& message, std::string& bytes);

}  // namespace flotilla
