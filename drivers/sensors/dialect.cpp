#include "drivers/sensors/dialect.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/options.hpp"
#include "core/text.hpp"
#include "drivers/sensors/nmea.hpp"
#include "drivers/sensors/reply_text.hpp"

namespace flotilla {
namespace {

using reply::number_in;
using reply::trimmed;
using Reply = std::optional<Result<Readings>>;
constexpr std::size_t kNone = std::string_view::npos;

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

  /// The pH, conductivity and oxygen circuits keep it until they lose power. All their firmware
  /// knows this command, and only later versions know "RT". Other circuits answer "*ER".
  std::string compensate(double celsius) override { return fmt::format("T,{:.2f}\r", celsius); }

  Reply parse(std::string_view line) override {
    constexpr double kNoProbe = -1023;  // From the temperature circuit.
    static const std::map<std::string_view, const char*> kComplaints = {
        {"*ER", "it did not understand the request"},
        {"*OV", "its supply voltage is too high"},
        {"*UV", "its supply voltage is too low"}};
    if (number_in(line) == kNoProbe) return failed("it has no probe; check the probe's cable");
    if (!line.starts_with('*')) return LineDialect::parse(line);
    const auto found = kComplaints.find(line);
    return found == kComplaints.end() ? Reply{} : failed("{}", found->second);
  }
};

class NmeaDialect final : public Dialect {
 public:
  Reply parse(std::string_view line) override {
    const Result<nmea::Sentence> sentence = nmea::Sentence::parse(line);
    if (!sentence) return tl::unexpected(sentence.error());
    if (!sentence->has_checksum()) return failed("it is not a whole NMEA sentence");
    const std::string_view type = sentence->type();
    if (type != "MTW" && type != "DPT" && type != "DBT") return {};
    // A multiplexer may carry two sounders, whose depths must not be mixed.
    const std::string_view talker = sentence->address().substr(0, 2);
    std::string& followed = type == "MTW" ? thermometer_ : sounder_;
    if (followed.empty()) followed = talker;
    if (followed != talker) return {};
    Readings readings;
    for (const auto& [name, value] : nmea::readings_in(*sentence)) {
      if (name == "temperature" && std::isnan(value))
        return failed("it holds no temperature in Celsius");
      if (name == "depth" && !(value > 0)) return failed("the sounder has lost the bottom");
      readings[name] = value;
    }
    return readings;
  }

  [[nodiscard]] Result<std::string> find_field(const std::string& name) const override {
    return one_of({"depth", "water_depth", "temperature"}, name);
  }

 private:
  std::string sounder_;  ///< The talker that was heard first.
  std::string thermometer_;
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
