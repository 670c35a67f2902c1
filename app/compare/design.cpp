#include "app/compare/design.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/text.hpp"

namespace flotilla::compare {
namespace {

constexpr double kMaxTrials = 1e6;
constexpr double kMaxShards = 1e6;

tl::unexpected<Error> bad_shard(std::string_view text) {
  return invalid("--shard is '{}'; use I/N, with I from 1 to N", text);
}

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
  if (design.planners.empty() || design.scores.empty()) return invalid("the design is incomplete");
  FLOTILLA_TRY(check_distinct("planner", design.planners));
  double trials = static_cast<double>(design.planners.size()) * static_cast<double>(design.seeds);
  std::vector<std::string> keys;
  for (const Axis& axis : design.axes) {
    FLOTILLA_TRY(check_distinct(axis.key + " value", axis.values));
    keys.push_back(axis.key);
    trials *= static_cast<double>(axis.values.size());
  }
  FLOTILLA_TRY(check_distinct("key", keys));
  if (trials > kMaxTrials) {
    return invalid("that makes {:.0f} trials; the limit is {:.0f}", trials, kMaxTrials);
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

Result<> check(const Shard& shard) {
  if (shard.number >= 1 && shard.number <= shard.count) return {};
  return bad_shard(fmt::format("{}/{}", shard.number, shard.count));
}

Result<Shard> parse_shard(std::string_view text) {
  const OptionSpec spec{.type = OptionSpec::Type::kInteger, .min = 1, .max = kMaxShards};
  const std::vector<std::string_view> pieces = split(text, '/');
  const Result<double> number = parse_bounded(spec, pieces.front());
  const Result<double> count = parse_bounded(spec, pieces.back());
  if (pieces.size() != 2 || !number || !count || *number > *count) return bad_shard(text);
  return Shard{static_cast<std::uint64_t>(*number), static_cast<std::uint64_t>(*count)};
}

}  // namespace flotilla::compare
