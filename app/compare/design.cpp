#include "app/compare/design.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/text.hpp"

namespace flotilla::compare {
namespace {

Result<> check_distinct(std::string_view what, const std::vector<std::string>& names) {
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) return invalid("{} '{}' is given twice", what, name);
  }
  return {};
}

}  // namespace

std::vector<Case> Design::cases() const {
  std::vector<Case> all(1);
  for (const Axis& axis : axes) {
    for (const Case& partial : std::exchange(all, {})) {
      for (const std::string& value : axis.values) {
        all.push_back(partial);
        all.back().push_back({axis.key, value});
      }
    }
  }
  return all;
}

Result<> check(const Design& design) {
  constexpr double kMostTrials = 1e6;
  FLOTILLA_TRY(check_distinct("planner", design.planners));
  double trials = static_cast<double>(design.planners.size()) * static_cast<double>(design.seeds);
  std::vector<std::string> keys;
  for (const Axis& axis : design.axes) {
    FLOTILLA_TRY(check_distinct(axis.key + " value", axis.values));
    keys.push_back(axis.key);
    trials *= static_cast<double>(axis.values.size());
  }
  FLOTILLA_TRY(check_distinct("key", keys));
  if (trials > kMostTrials) {
    return invalid("that makes {:.0f} trials; the limit is {:.0f}", trials, kMostTrials);
  }
  return {};
}

Result<std::vector<std::string>> parse_list(std::string_view text) {
  const std::vector<std::string_view> items = split(text, ',');
  std::vector<std::string> values(items.begin(), items.end());
  if (std::ranges::count(values, "") > 0) return invalid("the list '{}' has an empty item", text);
  return values;
}

Result<Axis> parse_axis(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    return invalid("'{}' is not of the form key=value,value", text);
  }
  return Axis{std::string(text.substr(0, equals)),
              FLOTILLA_TRY(parse_list(text.substr(equals + 1)))};
}

Result<Choice> parse_choice(std::string_view text) {
  const std::vector<std::string_view> pieces = split(text, ':');
  Choice choice{std::string(pieces[0])};
  std::string* value = nullptr;
  for (const std::string_view piece : std::span(pieces).subspan(1)) {
    const std::size_t end = piece.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_");
    if (end != std::string::npos && piece[end] == '=') {
      value = &(choice.options[std::string(piece.substr(0, end))] = piece.substr(end + 1));
    } else if (value != nullptr) {
      value->append(":").append(piece);  // The colon was part of the value.
    } else {
      return invalid("'{}' is not of the form name:option=value", text);
    }
  }
  return choice;
}

std::string label_of(const Case& settings) {
  std::string label;
  for (const auto& [key, value] : settings)
    label += fmt::format("{}{}={}", label.empty() ? "" : " ", key, value);
  return label;
}

Result<Shard> parse_shard(std::string_view text) {
  constexpr double kMostShards = 1e6;
  const std::vector<std::string_view> pieces = split(text, '/');
  const double number = parse_number(pieces.front()).value_or(0);
  const double count = parse_number(pieces.back()).value_or(0);
  const bool whole = number == std::floor(number) && count == std::floor(count);
  if (pieces.size() != 2 || !whole || number < 1 || number > count || count > kMostShards) {
    return invalid("--shard is '{}'; use I/N, with I from 1 to N", text);
  }
  return Shard{static_cast<std::uint64_t>(number), static_cast<std::uint64_t>(count)};
}

}  // namespace flotilla::compare
