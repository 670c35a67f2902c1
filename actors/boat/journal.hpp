#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/log_file.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

inline constexpr std::uint32_t kJournalFormatVersion = 1;

struct JournalContents {
  std::optional<pb::JournalHeader> header;  ///< None in an empty journal.
  std::vector<pb::Entry> entries;
  std::size_t whole_bytes = 0;  ///< Anything after this is a write that never finished.
};

/// A journal is a header and then entries, each framed as a length, a CRC-32 and a message.
/// A torn end is dropped. Damage with whole entries after it is an error, so none is lost unseen.
Result<JournalContents> parse_journal(std::string_view bytes);

/// A boat's durable log of samples and track points, and its queue of unacknowledged ones.
class Journal {
 public:
  /// While the disk fails, this many entries wait in memory. Further track points are dropped;
  /// the boat takes no further samples.
  static constexpr std::size_t kMaxUnwritten = 4096;
  static constexpr int kEntriesPerHeartbeat = 256;

  /// Uses `fresh` if the file is empty. Fails if the file is another mission's or boat's.
  static Result<Journal> open(std::shared_ptr<LogFile> file, const pb::JournalHeader& fresh);

  [[nodiscard]] const pb::JournalHeader& header() const { return header_; }
  /// The last that the file held when it was opened.
  [[nodiscard]] const std::optional<pb::Entry>& last_track_point() const {
    return last_track_point_;
  }

  /// Numbers the entry and queues it for `flush`.
  void add(pb::Entry entry);
  /// Puts the queued entries on disk. Only then may they be sent.
  Result<> flush();
  void acknowledge(std::uint64_t index);

  /// Fills in the journal's part of a heartbeat.
  void describe(pb::Heartbeat& heartbeat) const;
  /// Entries on disk that the coordinator has not acknowledged.
  [[nodiscard]] std::size_t backlog() const { return unacknowledged_.size(); }

 private:
  std::shared_ptr<LogFile> file_;
  pb::JournalHeader header_;
  std::size_t size_bytes_ = 0;
  std::vector<pb::Entry> unwritten_;
  std::deque<pb::Entry> unacknowledged_;
  std::uint64_t last_index_ = 0;  ///< These three count only what is on disk.
  std::uint64_t last_sample_index_ = 0;
  std::uint64_t samples_ = 0;
  std::optional<pb::Entry> last_track_point_;
};

}  // namespace flotilla
