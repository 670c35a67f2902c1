#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "drivers/table/sheet.hpp"
#include "drivers/table/time/track.hpp"

namespace flotilla::table {

/// Makes a sheet of a log in which positions and readings come in separate messages. Its columns
/// are the time, the position and every field that was seen. Only the messages that the user asked
/// for are kept, each at the position that its vehicle had at its time.
class MessageLog {
 public:
  /// A kind of message, or one instance of it.
  struct Channel {
    std::size_t first_slot = 0;
    bool makes_rows = false;
    bool is_wanted = false;
  };
  /// Where and when a message was logged.
  struct Origin {
    int line = 0;  ///< Or the message's number, in a binary file.
    int vehicle = 0;
    double time_s = 0;
  };
  /// A vehicle's track is made of the first of these that it has.
  enum class FixSource : std::uint8_t { kEstimator, kReceiver, kSensor };

  explicit MessageLog(const TableFormat& options);

  /// The channel with these columns, which are added if they are new.
  Channel channel(std::span<const std::string> columns);
  Channel channel(const std::string& column) { return channel({&column, 1}); }

  /// One value for each column of the channel. Messages of one time share a row.
  void add(const Channel& channel, const Origin& origin, std::span<const double> values,
           std::optional<Point> own_position = {});
  /// Longitude and latitude. (0, 0) is no fix.
  void add_fix(FixSource source, const Origin& origin, Point position);
  /// For a log that tells the date only after it has begun: added to all times.
  void set_clock_offset(double offset_s) { clock_offset_s_ = offset_s; }

  [[nodiscard]] Result<> check_size() const;
  /// `kind` is what the file is, such as "an NMEA log".
  [[nodiscard]] Result<Sheet> sheet(std::string_view kind) const;

 private:
  struct Message {
    Origin origin;
    Point position;  ///< NaN if it has none of its own.
    std::uint32_t first_slot = 0;
    std::uint16_t count = 0;
    bool makes_row = false;
  };
  struct Fixes {
    FixSource source = FixSource::kSensor;
    std::vector<Fix> fixes;
    std::vector<int> lines;
  };

  Result<> add_reading_rows(Records& records) const;
  void add_fix_rows(Sheet& sheet) const;

  const TableFormat* options_;
  std::vector<std::string> names_ = {"time (s)", "longitude", "latitude"};
  std::vector<std::size_t> slots_ = {0, 1, 2};
  std::size_t slot_count_ = slots_.size();
  std::map<std::string, Channel> channels_;
  std::vector<Message> messages_;
  std::vector<double> values_;  ///< Those of each message in turn.
  std::map<int, Fixes> vehicles_;
  double clock_offset_s_ = 0;
};

}  // namespace flotilla::table
