#include "actors/boat/journal.hpp"

#include <boost/endian/conversion.hpp>

#include "core/checksum.hpp"
#include "messages/validate.hpp"

namespace flotilla {
namespace {

constexpr std::size_t kFrameHeadBytes = 8;
constexpr std::size_t kMaxPayloadBytes = 4096;

void append_frame(const google::protobuf::Message& message, std::string& bytes) {
  const std::string payload = message.SerializeAsString();
  unsigned char head[kFrameHeadBytes];
  boost::endian::store_little_u32(head, payload.size());
  boost::endian::store_little_u32(head + 4, checksum(payload));
  bytes.append(std::begin(head), std::end(head)).append(payload);
}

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
  if (contents.header->format_version() != kJournalFormatVersion) {
    return invalid("the journal has format version {}, and this release reads version {}",
                   contents.header->format_version(), kJournalFormatVersion);
  }
  if (!is_header && contents.entries.back().index() != contents.entries.size()) {
    return invalid("entry {} is out of sequence", contents.entries.back().index());
  }
  return validate(*message);
}

}  // namespace

Result<JournalContents> parse_journal(std::string_view bytes) {
  JournalContents contents;
  while (const auto payload = frame_at(bytes.substr(contents.whole_bytes))) {
    if (const auto added = add_record(*payload, contents); !added) {
      return invalid("at byte {}: {}", contents.whole_bytes, added.error().message);
    }
    contents.whole_bytes += kFrameHeadBytes + payload->size();
  }
  for (std::size_t at = contents.whole_bytes + 1; at < bytes.size(); ++at) {
    if (frame_at(bytes.substr(at))) {
      return invalid(
          "damaged at byte {}, with whole entries after it; move it aside to start afresh",
          contents.whole_bytes);
    }
  }
  return contents;
}

Result<Journal> Journal::open(std::shared_ptr<LogFile> file, const pb::JournalHeader& fresh) {
  const std::string bytes = FLOTILLA_TRY(file->read());
  JournalContents contents = FLOTILLA_TRY(parse_journal(bytes));
  Journal journal;
  journal.header_ = contents.header.value_or(fresh);
  journal.header_.set_format_version(kJournalFormatVersion);
  if (journal.header_.mission() != fresh.mission() || journal.header_.boat() != fresh.boat()) {
    return invalid("the journal is that of boat '{}' in mission {}", journal.header_.boat(),
                   journal.header_.mission());
  }
  // The last program may have died between writing and syncing.
  if (contents.header) FLOTILLA_TRY(file->sync());
  journal.file_ = std::move(file);
  journal.size_bytes_ = contents.whole_bytes;
  journal.last_index_ = contents.entries.size();
  for (pb::Entry& entry : contents.entries) {
    if (entry.has_sample()) {
      journal.samples_ = entry.sample().seq();
      journal.last_sample_index_ = entry.index();
    } else {
      journal.last_track_point_ = entry;
    }
    journal.unacknowledged_.push_back(std::move(entry));
  }
  return journal;
}

void Journal::add(pb::Entry entry) {
  // One garbled track point from a vehicle must not make the samples after it unreadable.
  if (entry.has_track() && !validate(entry)) return;
  if (entry.has_sample() || unwritten_.size() < kMaxUnwritten)
    unwritten_.push_back(std::move(entry));
}

Result<> Journal::flush() {
  if (unwritten_.empty()) return {};
  std::string bytes;
  if (size_bytes_ == 0) append_frame(header_, bytes);
  std::uint64_t index = last_index_;
  std::uint64_t samples = samples_;
  for (pb::Entry& entry : unwritten_) {
    entry.set_index(++index);
    if (entry.has_sample()) entry.mutable_sample()->set_seq(++samples);
    append_frame(entry, bytes);
  }
  FLOTILLA_TRY(file_->write_at(size_bytes_, bytes));
  FLOTILLA_TRY(file_->sync());

  size_bytes_ += bytes.size();
  last_index_ = index;
  samples_ = samples;
  for (pb::Entry& entry : unwritten_) {
    if (entry.has_sample()) last_sample_index_ = entry.index();
    unacknowledged_.push_back(std::move(entry));
  }
  unwritten_.clear();
  return {};
}

void Journal::acknowledge(std::uint64_t index) {
  while (!unacknowledged_.empty() && unacknowledged_.front().index() <= index) {
    unacknowledged_.pop_front();
  }
}

void Journal::describe(pb::Heartbeat& heartbeat) const {
  heartbeat.set_mission(header_.mission());
  heartbeat.set_journal(header_.journal());
  heartbeat.set_last_index(last_index_);
  heartbeat.set_last_sample_index(last_sample_index_);
  for (const pb::Entry& entry : unacknowledged_) {
    if (heartbeat.entries_size() == kEntriesPerHeartbeat) break;
    *heartbeat.add_entries() = entry;
  }
}

}  // namespace flotilla
