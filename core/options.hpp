#pragma once

#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"

namespace flotilla {

using OptionValues = std::map<std::string, std::string, std::less<>>;

/// A planner or model as the user asked for it: a name, and options still in text.
struct Choice {
  std::string name;
  OptionValues options = {};
};

/// What one setting accepts. A planner or model lists its own; a .proto field has `spec_of`.
struct OptionSpec {
  enum class Type { kNumber, kInteger, kFlag, kText };

  std::string name;
  Type type = Type::kText;
  std::string default_value;  ///< Empty when the option is unset by default.
  std::string help;
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices = {};  ///< For text; empty allows any.
};

// Every setting is parsed and judged by these, whether it is a planner's option, a key of a
// settings file, a flag or a field of a message. Errors leave it to the caller to name the setting.

/// The whole of `text` as a finite number.
Result<double> parse_number(std::string_view text);

/// As above, within the spec's bounds, and whole if the spec is of an integer.
Result<double> parse_bounded(const OptionSpec& spec, std::string_view text);

Result<bool> parse_flag(std::string_view text);

/// Whether `value` is of the spec's type, and within its bounds or among its choices.
Result<> check_value(const OptionSpec& spec, const std::string& value);

/// Whether `number` is finite and within the spec's bounds. An error quotes `as_typed`, if given.
Result<> check_bounds(const OptionSpec& spec, double number, std::string_view as_typed = {});

/// Options checked against their specs, with defaults filled in.
class Options {
 public:
  /// Errors name the key as `section.name`.
  static Result<Options> check(std::string_view section, std::span<const OptionSpec> specs,
                               const OptionValues& given);

  [[nodiscard]] bool has(const std::string& name) const { return !text(name).empty(); }
  [[nodiscard]] const std::string& text(const std::string& name) const { return values_.at(name); }
  [[nodiscard]] double number(const std::string& name) const;
  [[nodiscard]] int integer(const std::string& name) const {
    return static_cast<int>(number(name));
  }
  [[nodiscard]] bool flag(const std::string& name) const { return text(name) == "true"; }

 private:
  OptionValues values_;
};

/// "unknown `what` 'given'; did you mean 'nearest'?", with the full list when it is short.
tl::unexpected<Error> unknown_name(std::string_view what, std::string_view given,
                                   std::span<const std::string> known);

/// `unknown_name` for a dotted key. A key under the wrong heading is a common slip, so the same
/// name under another heading is offered first.
tl::unexpected<Error> unknown_key(std::string_view key, std::span<const std::string> known);

}  // namespace flotilla
