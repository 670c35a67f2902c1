#include "core/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "core/text.hpp"

namespace flotilla {
namespace {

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

Result<> check_value(const OptionSpec& spec, const std::string& value) {
  if (spec.type == OptionSpec::Type::kText) {
    if (spec.choices.empty() || std::ranges::count(spec.choices, value) > 0) return {};
    return unknown_name("value", value, spec.choices);
  }
  if (spec.type == OptionSpec::Type::kFlag) {
    if (value == "true" || value == "false") return {};
    return invalid("'{}' is neither true nor false", value);
  }
  const double number = FLOTILLA_TRY(parse_number(value));
  if (spec.type == OptionSpec::Type::kInteger && number != std::floor(number)) {
    return invalid("{} is not a whole number", value);
  }
  if (number < spec.min) return invalid("{} is too small; use at least {}", value, spec.min);
  if (number > spec.max) return invalid("{} is too large; use at most {}", value, spec.max);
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
    if (spec == specs.end()) return unknown_name("key", key, keys);
    FLOTILLA_TRY(in_context(key, check_value(*spec, value)));
    options.values_[name] = value;
  }
  return options;
}

double Options::number(const std::string& name) const { return parse_number(text(name)).value(); }

Result<double> parse_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end() || !std::isfinite(number)) {
    return invalid("'{}' is not a number", text);
  }
  return number;
}

tl::unexpected<Error> unknown_name(std::string_view what, std::string_view given,
                                   std::span<const std::string> known) {
  if (known.empty()) return invalid("unknown {} '{}'; there are none", what, given);
  const auto edits_to = [lower = lower_case(given)](const std::string& name) {
    return edit_distance(lower, lower_case(name));
  };
  const auto nearest = std::ranges::min_element(known, {}, edits_to);
  constexpr std::size_t kMostListed = 40;
  constexpr std::size_t kMostListedBesideAGuess = 12;
  const bool alike = 2 * edits_to(*nearest) <= std::max(given.size(), nearest->size());
  const auto listing = [&] { return fmt::format(" (known: {})", fmt::join(known, ", ")); };
  if (!alike && known.size() <= kMostListed)
    return invalid("unknown {} '{}'{}", what, given, listing());
  return invalid("unknown {} '{}'; did you mean '{}'?{}", what, given, *nearest,
                 known.size() <= kMostListedBesideAGuess ? listing() : "");
}

}  // namespace flotilla
