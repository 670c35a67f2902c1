// ArduPilot's onboard logs, in binary (.bin) and as Mission Planner's text (.log). Each describes
// its own messages in FMT messages: see libraries/AP_Logger/README.md in ArduPilot's source.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <utility>

#include "core/text.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/formats/format.hpp"
#include "drivers/table/formats/message_log.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

constexpr std::string_view kSync = "\xA3\x95";
constexpr std::size_t kHeaderBytes = 3;
constexpr std::uint8_t kFmtType = 128;
constexpr std::size_t kFmtBytes = 89;

constexpr double kGpsEpochS = 315'964'800;
constexpr double kGpsLeapS = 18;  // Since 2017.
constexpr double kFix3d = 3;
constexpr double kRangefinderGood = 4;

/// The fields of one message, whichever way it is stored.
class Fields {
 public:
  virtual ~Fields() = default;
  [[nodiscard]] virtual double number(std::size_t field) const = 0;
  [[nodiscard]] virtual std::string_view text(std::size_t field) const = 0;
};

/// What a FMT message says of a type of message, and what is made of its fields.
class MessageType {
 public:
  MessageType(std::string_view name, std::string_view codes,
              std::span<const std::string_view> labels)
      : name_(name), labels_(labels.begin(), labels.end()) {
    const bool is_receiver = name == "GPS";
    // An early GPS message has the boot time in T, and the time of week in TimeMS.
    boot_time_ = find({"TimeUS", is_receiver ? "T" : "TimeMS"});
    instance_ = find({"I", "Inst", "Instance"});
    if (instance_ && codes[*instance_] != 'B') instance_.reset();
    latitude_ = find({"Lat"});
    longitude_ = find({"Lng", "Lon"});
    if (!latitude_ || !longitude_) latitude_ = longitude_ = {};
    if (latitude_ && codes[*latitude_] == 'i') degree_ = 1e-7;
    if (name == "RFND") status_ = find({"Stat"});
    if (is_receiver) status_ = find({"Status"});
    if (find({"Value"})) key_ = find({"Name"});
    if (is_one_of(name, {"FMT", "FMTU", "UNIT", "MULT", "PARM", "FILE", "CMD", "ORGN"})) return;
    for (std::size_t field = 0; field < labels.size(); ++field) {
      const bool is_number = std::string_view("nNZa").find(codes[field]) == std::string_view::npos;
      if (is_number && field != boot_time_ && field != instance_) readings_.push_back(field);
    }
  }

  [[nodiscard]] std::size_t field_count() const { return labels_.size(); }

  /// `origin` keeps its time from one message to the next, since early logs leave it out of most.
  void add_to(MessageLog& log, MessageLog::Origin& origin, const Fields& fields) {
    if (readings_.empty()) return;
    if (boot_time_)
      origin.time_s = fields.number(*boot_time_) / (labels_[*boot_time_] == "TimeUS" ? 1e6 : 1e3);
    const double instance = instance_ ? fields.number(*instance_) : 0;
    std::optional<Point> position;
    if (latitude_ && longitude_)
      position = Point{fields.number(*longitude_), fields.number(*latitude_)} * degree_;
    if (name_ == "GPS" && status_ && fields.number(*status_) < kFix3d) position.reset();
    if (position && instance == 0) add_fix(log, origin, *position, fields);

    const MessageLog::Channel channel = channel_of(log, instance, key_ ? fields.text(*key_) : "");
    if (!channel.is_wanted) return;
    std::vector<double> values;
    values.reserve(readings_.size() + 1);
    for (const std::size_t field : readings_) values.push_back(fields.number(field));
    if (has_health())
      values.push_back(fields.number(status_.value_or(0)) == kRangefinderGood ? 1 : 0);
    log.add(channel, origin, values, position);
  }

 private:
  [[nodiscard]] std::optional<std::size_t> find(
      std::initializer_list<std::string_view> labels) const {
    for (const std::string_view label : labels) {
      const auto found = std::ranges::find(labels_, label);
      if (found != labels_.end()) return found - labels_.begin();
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_health() const { return name_ == "RFND" && status_; }

  void add_fix(MessageLog& log, const MessageLog::Origin& origin, Point position,
               const Fields& fields) const {
    using enum MessageLog::FixSource;
    if (name_ == "POS") log.add_fix(kEstimator, origin, position);
    if (name_ == "DPTH") log.add_fix(kSensor, origin, position);
    if (name_ != "GPS") return;
    log.add_fix(kReceiver, origin, position);
    const auto week = find({"GWk", "Week"});
    const auto week_ms = find({"GMS", "TimeMS"});
    if (!boot_time_ || !week || !week_ms || !(fields.number(*week) > 0)) return;
    log.set_clock_offset(kGpsEpochS + 7 * kDayS * fields.number(*week) +
                         fields.number(*week_ms) / 1e3 - kGpsLeapS - origin.time_s);
  }

  /// A second sounder's columns are DPTH[1].Depth and so on, and a named value's is NVF.name.
  MessageLog::Channel channel_of(MessageLog& log, double instance, std::string_view key) {
    const int number = instance > 0 && instance <= UINT8_MAX ? static_cast<int>(instance) : 0;
    const auto [entry, is_new] = channels_.try_emplace({number, std::string(key)});
    if (!is_new) return entry->second;
    const std::string group = number > 0 ? fmt::format("{}[{}].", name_, number) : name_ + ".";
    std::vector<std::string> columns;
    columns.reserve(readings_.size() + 1);
    for (const std::size_t field : readings_)
      columns.push_back(group +
                        (key_ && labels_[field] == "Value" ? std::string(key) : labels_[field]));
    if (has_health()) columns.push_back(group + "healthy");
    return entry->second = log.channel(columns);
  }

  std::string name_;
  std::vector<std::string> labels_;
  std::optional<std::size_t> boot_time_, instance_, latitude_, longitude_, status_, key_;
  double degree_ = 1;
  std::vector<std::size_t> readings_;
  std::map<std::pair<int, std::string>, MessageLog::Channel> channels_;
};

Result<Sheet> sheet_of(const MessageLog& log, std::size_t damaged, std::string_view what) {
  Sheet sheet = FLOTILLA_TRY(log.sheet("an ArduPilot log"));
  if (damaged > 0) sheet.notes.push_back(fmt::format("{} damaged {} are not read", damaged, what));
  return sheet;
}

// The binary form.

/// Or 0 for a code that is not known.
std::size_t bytes_of(char code) {
  constexpr std::pair<std::string_view, std::size_t> kSizes[] = {
      {"bBM", 1}, {"hHcCg", 2}, {"iIeELfn", 4}, {"qQd", 8}, {"N", 16}, {"Za", 64}};
  for (const auto& [codes, bytes] : kSizes) {
    if (codes.find(code) != std::string_view::npos) return bytes;
  }
  return 0;
}

std::string_view until_zero(std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); }

/// IEEE 754 binary16.
double half_float(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  if (exponent == 31) return NAN;
  const double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

struct BinaryLayout {
  std::size_t bytes = 0;  ///< With the header; 0 for a type that no FMT has described.
  std::string codes;
  std::vector<std::size_t> offsets;
  std::optional<MessageType> type;
};

class BinaryFields final : public Fields {
 public:
  BinaryFields(const BinaryLayout& layout, std::string_view bytes)
      : layout_(&layout), bytes_(bytes) {}

  [[nodiscard]] double number(std::size_t field) const override {
    // clang-format off
    switch (layout_->codes[field]) {
      case 'b': return raw<std::int8_t>(field);
      case 'B': case 'M': return raw<std::uint8_t>(field);
      case 'h': return raw<std::int16_t>(field);
      case 'H': return raw<std::uint16_t>(field);
      case 'i': return raw<std::int32_t>(field);
      case 'I': return raw<std::uint32_t>(field);
      case 'q': return static_cast<double>(raw<std::int64_t>(field));
      case 'Q': return static_cast<double>(raw<std::uint64_t>(field));
      case 'c': return raw<std::int16_t>(field) / 100.0;
      case 'C': return raw<std::uint16_t>(field) / 100.0;
      case 'e': return raw<std::int32_t>(field) / 100.0;
      case 'E': return raw<std::uint32_t>(field) / 100.0;
      case 'L': return raw<std::int32_t>(field) / 1e7;
      case 'g': return half_float(raw<std::uint16_t>(field));
      case 'f': return as_written(raw<float>(field));
      case 'd': return raw<double>(field);
      default: return NAN;
    }
    // clang-format on
  }

  [[nodiscard]] std::string_view text(std::size_t field) const override {
    return until_zero(bytes_.substr(layout_->offsets[field], bytes_of(layout_->codes[field])));
  }

 private:
  template <class Number>
  [[nodiscard]] Number raw(std::size_t field) const {
    Number number;
    std::memcpy(&number, bytes_.data() + layout_->offsets[field], sizeof number);
    return number;
  }

  const BinaryLayout* layout_;
  std::string_view bytes_;
};

class BinaryReader {
 public:
  explicit BinaryReader(const TableFormat& options) : log_(options) {
    layouts_[kFmtType].bytes = kFmtBytes;
  }

  Result<std::size_t> take(std::string_view bytes, bool at_end) {
    constexpr std::size_t kLookAheadBytes = UINT8_MAX + kSync.size();
    std::string_view rest = bytes;
    while (rest.size() >= (at_end ? kHeaderBytes : kLookAheadBytes))
      rest.remove_prefix(take_message(rest));
    FLOTILLA_TRY(log_.check_size());
    return bytes.size() - rest.size();
  }

  [[nodiscard]] Result<Sheet> sheet() const { return sheet_of(log_, damaged_, "stretches"); }

 private:
  /// A message has no checksum, so it is trusted only if another begins where it ends, or padding.
  std::size_t take_message(std::string_view bytes) {
    const auto type = static_cast<std::uint8_t>(bytes[2]);
    BinaryLayout& layout = layouts_[type];
    const std::string_view next = bytes.substr(std::min(layout.bytes, bytes.size()), kSync.size());
    if (!bytes.starts_with(kSync) || layout.bytes < kHeaderBytes || layout.bytes > bytes.size() ||
        !(kSync.starts_with(next) || next == std::string_view("\0\0", 2) || next == "\xFF\xFF")) {
      in_step_ = false;
      return 1;
    }
    if (!std::exchange(in_step_, true)) ++damaged_;
    ++origin_.line;
    if (type == kFmtType) {
      define(bytes);
      return kFmtBytes;
    }
    if (layout.type) layout.type->add_to(log_, origin_, BinaryFields(layout, bytes));
    return layout.bytes;
  }

  /// FMT holds a type, a length, and 4, 16 and 64 bytes of text: the name, the codes and the
  /// labels.
  void define(std::string_view bytes) {
    const auto type = static_cast<std::uint8_t>(bytes[3]);
    if (type == kFmtType) return;
    BinaryLayout& layout = layouts_[type];
    layout = {
        static_cast<std::uint8_t>(bytes[4]), std::string(until_zero(bytes.substr(9, 16))), {}, {}};
    std::size_t offset = kHeaderBytes;
    for (const char code : layout.codes) {
      if (bytes_of(code) == 0) return;
      layout.offsets.push_back(offset);
      offset += bytes_of(code);
    }
    const std::vector<std::string_view> labels = split(until_zero(bytes.substr(25, 64)), ',');
    if (offset == layout.bytes && labels.size() == layout.codes.size())
      layout.type.emplace(until_zero(bytes.substr(5, 4)), layout.codes, labels);
  }

  MessageLog log_;
  std::array<BinaryLayout, UINT8_MAX + 1> layouts_;
  MessageLog::Origin origin_;
  bool in_step_ = true;
  std::size_t damaged_ = 0;
};

bool is_binary_log(const Source& source) {
  return source.head().find(
             "\xA3\x95\x80\x80\x59"
             "FMT") != std::string_view::npos ||
         source.head().starts_with("\xA3\x95\x80");
}

Result<Sheet> read_binary_log(Source& source, const TableFormat& options) {
  BinaryReader reader(options);
  FLOTILLA_TRY(source.read_bytes(
      [&](std::string_view bytes, bool at_end) { return reader.take(bytes, at_end); }));
  return reader.sheet();
}

// The text form, whose numbers are already scaled.

class TextFields final : public Fields {
 public:
  explicit TextFields(std::span<const std::string_view> cells) : cells_(cells) {}

  [[nodiscard]] double number(std::size_t field) const override {
    return number_in(cells_[field], '.').value_or(NAN);
  }
  [[nodiscard]] std::string_view text(std::size_t field) const override { return cells_[field]; }

 private:
  std::span<const std::string_view> cells_;
};

std::vector<std::string_view> cells_of(std::string_view line) {
  std::vector<std::string_view> cells = split(line, ',');
  for (std::string_view& cell : cells) cell = trimmed(cell);
  return cells;
}

/// As in "FMT, 90, 30, DPTH, QBLLff, TimeUS,Inst,Lat,Lng,Depth,Temp".
constexpr std::size_t kNameCell = 3;
constexpr std::size_t kCodesCell = 4;
constexpr std::size_t kFirstLabelCell = 5;

bool is_definition(std::span<const std::string_view> cells) {
  return cells.size() > kFirstLabelCell && cells[0] == "FMT" && is_number(cells[1]) &&
         cells.size() >= kFirstLabelCell + cells[kCodesCell].size();
}

bool is_text_log(const Source& source) {
  return std::ranges::any_of(source.head_lines(), [](const std::string& line) {
    return line.starts_with("FMT") && is_definition(cells_of(line));
  });
}

Result<Sheet> read_text_log(Source& source, const TableFormat& options) {
  constexpr std::size_t kMaxFields = 64;
  MessageLog log(options);
  std::map<std::string, MessageType, std::less<>> types;
  MessageLog::Origin origin;
  std::size_t damaged = 0;
  FLOTILLA_TRY(source.read_lines([&](std::string_view line, int number) -> Result<> {
    const std::vector<std::string_view> cells = cells_of(line);
    if (is_definition(cells) && cells[kCodesCell].size() <= kMaxFields &&
        types.size() <= kMaxColumns) {
      types.insert_or_assign(
          std::string(cells[kNameCell]),
          MessageType(cells[kNameCell], cells[kCodesCell],
                      std::span(cells).subspan(kFirstLabelCell, cells[kCodesCell].size())));
    }
    const auto type = types.find(cells[0]);
    // The text of these may hold commas.
    if (type == types.end() || is_one_of(cells[0], {"FMT", "MSG", "FILE", "UNIT", "ISBD"}))
      return {};
    const auto fields = std::span(cells).subspan(1);
    const std::size_t count = type->second.field_count();
    // A spreadsheet pads each line with empty cells.
    if (fields.size() < count || !std::ranges::all_of(fields.subspan(count), is_missing)) {
      ++damaged;
      return {};
    }
    origin.line = number;
    type->second.add_to(log, origin, TextFields(fields));
    return log.check_size();
  }));
  return sheet_of(log, damaged, "lines");
}

}  // namespace

const Format kDataFlashBinary{.max_mb = 4096, .recognises = is_binary_log, .read = read_binary_log};
const Format kDataFlashText{.max_mb = 4096, .recognises = is_text_log, .read = read_text_log};

}  // namespace flotilla::table
