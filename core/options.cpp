#include "core/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/text.hpp"

namespace flotilla {
namespace {

/// A name further than this from every known one is no misspelling, so the list is shown instead.
constexpr double kMaxEditsPerLetter = 0.5;
constexpr std::size_t kMaxListed = 40;
constexpr std::size_t kMaxListedBesideSuggestion = 12;

/// Levenshtein's.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replace = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

Result<double> parse_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) {
    return invalid("'{}' is not a number", text);
  }
  return number;
}

Result<double> parse_bounded(const OptionSpec& spec, std::string_view text) {
  const double number = FLOTILLA_TRY(parse_number(text));
  if (spec.type == OptionSpec::Type::kInteger && number != std::floor(number))
    return invalid("{} is not a whole number", text);
  FLOTILLA_TRY(check_bounds(spec, number, text));
  return number;
}

Result<bool> parse_flag(std::string_view text) {
  if (text != "true" && text != "false") return invalid("'{}' is neither true nor false", text);
  return text == "true";
}

Result<> check_value(const OptionSpec& spec, const std::string& value) {
  switch (spec.type) {
    case OptionSpec::Type::kNumber:
    case OptionSpec::Type::kInteger:
      FLOTILLA_TRY(parse_bounded(spec, value));
      break;
    case OptionSpec::Type::kFlag:
      FLOTILLA_TRY(parse_flag(value));
      break;
    case OptionSpec::Type::kText:
      if (!spec.choices.empty() && std::ranges::count(spec.choices, value) == 0)
        return unknown_name("value", value, spec.choices);
  }
  return {};
}

Result<> check_bounds(const OptionSpec& spec, double number, std::string_view as_typed) {
  const auto quoted = [&] {
    return as_typed.empty() ? fmt::format("{}", number) : std::string(as_typed);
  };
  if (!std::isfinite(number)) return invalid("{} is not a finite number", quoted());
  if (number < spec.min) return invalid("{} is too small; use at least {}", quoted(), spec.min);
  if (number > spec.max) return invalid("{} is too large; use at most {}", quoted(), spec.max);
  return {};
}

Result<Options> Options::check(std::string_view section, std::span<const OptionSpec> specs,
                               const OptionValues& given) {
  Options options;
  std::vector<std::string> keys;
  for (const OptionSpec& spec : specs) {
    options.values_[spec.name] = spec.default_value;
    keys.push_back(fmt::format("{}.{}", section, spec.name));
  }
  for (const auto& [name, value] : given) {
    const std::string key = fmt::format("{}.{}", section, name);
    const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
    if (spec == specs.end()) return unknown_key(key, keys);
    FLOTILLA_TRY(in_context(key, check_value(*spec, value)));
    options.values_[name] = value;
  }
  return options;
}

double Options::number(const std::string& name) const { return parse_number(text(name)).value(); }

tl::unexpected<Error> unknown_name(std::string_view what, std::string_view given,
                                   std::span<const std::string> known) {
  if (known.empty()) return invalid("unknown {} '{}'; there are none", what, given);
  const auto edits_to = [lower = lower_case(given)](const std::string& name) {
    return edit_distance(lower, lower_case(name));
  };
  const auto nearest = std::ranges::min_element(known, {}, edits_to);
  const auto length = static_cast<double>(std::max(given.size(), nearest->size()));
  const bool alike = static_cast<double>(edits_to(*nearest)) <= kMaxEditsPerLetter * length;
  const auto listing = [&] { return fmt::format(" (known: {})", fmt::join(known, ", ")); };
  if (!alike && known.size() <= kMaxListed)
    return invalid("unknown {} '{}'{}", what, given, listing());
  return invalid("unknown {} '{}'; did you mean '{}'?{}", what, given, *nearest,
                 known.size() <= kMaxListedBesideSuggestion ? listing() : "");
}

tl::unexpected<Error> unknown_key(std::string_view key, std::span<const std::string> known) {
  const auto last_part = [](std::string_view dotted) {
    return dotted.substr(dotted.rfind('.') + 1);
  };
  const auto elsewhere = std::ranges::find(known, last_part(key), last_part);
  if (elsewhere == known.end()) return unknown_name("key", key, known);
  return invalid("unknown key '{}'; did you mean '{}'?", key, *elsewhere);
}

}  // namespace flotilla
