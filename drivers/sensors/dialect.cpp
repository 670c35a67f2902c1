#include "drivers/sensors/dialect.hpp"

#include <algorithm>
#include <map>

#include "core/options.hpp"
#include "core/text.hpp"

namespace flotilla {
namespace {

using Reply = std::optional<Result<Readings>>;
constexpr std::size_t kNone = std::string_view::npos;

std::string_view trimmed(std::string_view text, std::string_view padding = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

/// An exponent must have its sign, so that one garbled byte cannot turn 7.01 into 7e01.
std::optional<double> number_in(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::size_t exponent = text.find_first_of("eE");
  if (exponent != kNone && text.find_first_of("+-", exponent) != exponent + 1) return {};
  if (text.find_first_not_of("0123456789.+-eE") != kNone) return {};
  const Result<double> number = parse_number(text);
  return number ? std::optional(*number) : std::nullopt;
}

Result<std::string> one_of(const std::vector<std::string>& fields, const std::string& name) {
  if (std::ranges::count(fields, name) == 0) return unknown_name("field", name, fields);
  return name;
}

class Pattern {
 public:
  static Result<Pattern> compile(const std::string& text) {
    Pattern pattern;
    const std::vector<std::string_view> parts = split(trimmed(text, " \t\r\n"), '{');
    pattern.opening_ = parts.front();
    for (std::size_t i = 1; i < parts.size(); ++i) {
      const std::vector<std::string_view> halves = split(parts[i], '}');
      if (halves.size() != 2) return invalid("the braces in '{}' do not pair up", text);
      if (halves[1].empty() && i + 1 < parts.size())
        return invalid("'{}' needs something between each two fields", text);
      pattern.holes_.push_back({std::string(halves[0]), std::string(halves[1])});
    }
    if (pattern.fields().empty()) return invalid("'{}' names no field, such as {{ph}}", text);
    return pattern;
  }

  [[nodiscard]] std::vector<std::string> fields() const {
    std::vector<std::string> names;
    for (const Hole& hole : holes_) {
      if (!hole.field.empty()) names.push_back(hole.field);
    }
    return names;
  }

  /// A hole ends where the text after it first appears, so there is no backtracking.
  [[nodiscard]] std::optional<Readings> match(std::string_view line) const {
    if (!line.starts_with(opening_)) return {};
    line.remove_prefix(opening_.size());
    Readings readings;
    for (const Hole& hole : holes_) {
      const std::size_t padding = hole.field.empty() ? 0 : line.find_first_not_of(' ');
      const std::size_t end = hole.closing.empty() ? line.size() : line.find(hole.closing, padding);
      if (end == kNone) return {};
      if (!hole.field.empty()) {
        const std::optional<double> value = number_in(line.substr(0, end));
        if (!value) return {};
        readings[hole.field] = *value;
      }
      line.remove_prefix(end + hole.closing.size());
    }
    return line.empty() ? std::optional(readings) : std::nullopt;
  }

 private:
  struct Hole {
    std::string field;
    std::string closing;
  };

  std::string opening_;
  std::vector<Hole> holes_;
};

class LineDialect : public Dialect {
 public:
  LineDialect(std::string request, std::vector<Pattern> patterns)
      : request_(std::move(request)), patterns_(std::move(patterns)) {}

  [[nodiscard]] std::string request() const override { return request_; }

  Reply parse(std::string_view line) override {
    line = trimmed(line);
    if (line == trimmed(request_, " \t\r\n")) return {};
    for (const Pattern& pattern : patterns_) {
      if (auto readings = pattern.match(line)) return *readings;
    }
    return failed("it does not match `reply`");
  }

  [[nodiscard]] Result<std::string> find_field(const std::string& name) const override {
    std::vector<std::string> fields;
    for (const Pattern& pattern : patterns_)
      std::ranges::copy(pattern.fields(), std::back_inserter(fields));
    return one_of(fields, name);
  }

 private:
  std::string request_;
  std::vector<Pattern> patterns_;
};

class EzoDialect final : public LineDialect {
 public:
  using LineDialect::LineDialect;

  std::string greet() override { return "C,0\r"; }  // It leaves the factory speaking unasked.

  Reply parse(std::string_view line) override {
    static const std::map<std::string_view, const char*> kComplaints = {
        {"*ER", "it did not understand the request"},
        {"*OV", "its supply voltage is too high"},
        {"*UV", "its supply voltage is too low"}};
    if (!line.starts_with('*')) return LineDialect::parse(line);
    const auto found = kComplaints.find(line);
    return found == kComplaints.end() ? Reply{} : failed("{}", found->second);
  }
};

class NmeaDialect final : public Dialect {
 public:
  Reply parse(std::string_view line) override {
    const std::size_t star = line.rfind('*');
    if (!line.starts_with('$') || star == kNone) return failed("it is not a whole NMEA sentence");
    const std::string_view body = line.substr(1, star - 1);
    unsigned sum = 0;
    for (const unsigned char letter : body) sum ^= letter;
    const std::string_view given = line.substr(star + 1);
    if (given != fmt::format("{:02X}", sum) && given != fmt::format("{:02x}", sum))
      return failed("its checksum is wrong");

    std::vector<std::string_view> words = split(body, ',');
    words.resize(kMostWords);
    constexpr std::size_t kTalkerBytes = 2;
    if (words[0].size() != kTalkerBytes + 3 || words[0].starts_with('P')) return {};
    const std::string_view type = words[0].substr(kTalkerBytes);
    if (type == "MTW") return temperature(words);
    if (type == "DPT") return depth_with_offset(words);
    if (type == "DBT") return depth_in_any_unit(words);
    return {};
  }

  [[nodiscard]] Result<std::string> find_field(const std::string& name) const override {
    return one_of({"depth", "water_depth", "temperature"}, name);
  }

 private:
  static constexpr std::size_t kMostWords = 7;
  using Words = std::vector<std::string_view>;

  static Result<Readings> temperature(const Words& words) {
    const auto celsius = number_in(words[1]);
    if (!celsius || words[2] != "C") return failed("it holds no temperature in Celsius");
    return Readings{{"temperature", *celsius}};
  }

  /// A sounder that has lost the bottom gives no depth, or zero.
  static Result<Readings> depth(std::optional<double> metres) {
    if (!metres || *metres <= 0) return failed("the sounder has lost the bottom");
    return Readings{{"depth", *metres}};
  }

  static Result<Readings> depth_with_offset(const Words& words) {
    Readings readings = FLOTILLA_TRY(depth(number_in(words[1])));
    // A negative offset is to the keel, and says nothing of the surface.
    if (const auto offset_m = number_in(words[2]); offset_m && *offset_m >= 0)
      readings["water_depth"] = readings["depth"] + *offset_m;
    return readings;
  }

  static Result<Readings> depth_in_any_unit(const Words& words) {
    struct Unit {
      std::size_t place;
      std::string_view letter;
      double metres;
    };
    for (const Unit& unit : {Unit{3, "M", 1}, Unit{1, "f", 0.3048}, Unit{5, "F", 1.8288}}) {
      const auto value = number_in(words[unit.place]);
      if (value && words[unit.place + 1] == unit.letter) return depth(*value * unit.metres);
    }
    return depth({});
  }
};

/// Its data is a bare list of numbers, so it is first asked for their order: a list of codes.
class ExoDialect final : public Dialect {
 public:
  std::string greet() override {
    codes_.clear();
    return {};
  }

  [[nodiscard]] std::string request() const override {
    return codes_.empty() ? "para\r" : "data\r";
  }

  Reply parse(std::string_view line) override {
    line.remove_prefix(std::min(line.find_first_not_of("# "), line.size()));  // Its prompt.
    line = trimmed(line);
    if (line.empty() || line == "para" || line == "data" || line == "OK") return {};
    std::vector<std::string> words;
    for (const std::string_view word : split(line, ' ')) {
      if (!word.empty()) words.emplace_back(word);
    }
    if (words == codes_) return {};  // The answer to a repeated "para".
    if (codes_.empty()) {
      if (!std::ranges::all_of(words, is_code)) return failed("it is no list of parameter codes");
      codes_ = std::move(words);
      return Readings{};
    }
    if (words.size() != codes_.size()) return failed("it should hold {} values", codes_.size());
    if (std::ranges::all_of(words, is_code)) return failed("it is a list of parameter codes");
    Readings readings;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::optional<double> value = number_in(words[i]);
      if (!value) return failed("value {} is not a number", i + 1);
      readings[codes_[i]] = *value;
    }
    return readings;
  }

  [[nodiscard]] Result<std::string> find_field(const std::string& name) const override {
    static const std::map<std::string, std::string> kCodes = {{"temperature", "1"},
                                                              {"conductivity", "5"},
                                                              {"specific_conductance", "7"},
                                                              {"salinity", "12"},
                                                              {"ph", "18"},
                                                              {"orp", "19"},
                                                              {"depth", "22"},
                                                              {"nitrate", "106"},
                                                              {"chlorophyll", "193"},
                                                              {"oxygen", "212"},
                                                              {"oxygen_saturation", "211"},
                                                              {"turbidity", "223"},
                                                              {"phycocyanin", "225"},
                                                              {"fdom", "227"}};
    if (is_code(name)) return name;
    std::vector<std::string> names;
    for (const auto& [known, code] : kCodes) {
      if (known == name) return code;
      names.push_back(known);
    }
    return unknown_name("field", name, names);
  }

 private:
  static bool is_code(const std::string& word) {
    return !word.empty() && word.size() <= 3 && word[0] != '0' &&
           word.find_first_not_of("0123456789") == kNone;
  }

  std::vector<std::string> codes_;
};

template <class Kind>
Result<std::unique_ptr<Dialect>> with_patterns(std::string request,
                                               const std::vector<std::string>& texts) {
  if (texts.empty()) return invalid("give `reply`, such as \"pH={{ph}};T={{temperature}}\"");
  std::vector<Pattern> patterns;
  for (const std::string& text : texts) {
    Pattern pattern = FLOTILLA_TRY(in_context("reply", Pattern::compile(text)));
    patterns.push_back(std::move(pattern));
  }
  return std::make_unique<Kind>(std::move(request), std::move(patterns));
}

}  // namespace

Result<std::unique_ptr<Dialect>> line_dialect(std::string request,
                                              const std::vector<std::string>& patterns) {
  return with_patterns<LineDialect>(std::move(request), patterns);
}

Result<std::unique_ptr<Dialect>> ezo_dialect(std::string request,
                                             const std::vector<std::string>& patterns) {
  return with_patterns<EzoDialect>(std::move(request), patterns);
}

std::unique_ptr<Dialect> nmea_dialect() { return std::make_unique<NmeaDialect>(); }

std::unique_ptr<Dialect> exo_dialect() { return std::make_unique<ExoDialect>(); }

}  // namespace flotilla
