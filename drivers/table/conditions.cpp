#include "drivers/table/conditions.hpp"

#include <compare>

#include "core/options.hpp"
#include "core/text.hpp"
#include "drivers/table/columns.hpp"
#include "drivers/table/text.hpp"
#include "drivers/table/time/times.hpp"

namespace flotilla::table {
namespace {

struct Condition {
  std::size_t column = 0;
  std::string_view sign;
  std::string_view bound;
};

Result<Condition> parse_condition(const Table& table, std::string_view text) {
  const std::size_t start = text.find_first_of("=!<>");
  const std::size_t end = std::min(text.find_first_not_of("=!<>", start), text.size());
  const std::string_view sign = start < end ? text.substr(start, end - start) : "";
  if (!is_one_of(sign, {"=", "==", "!=", "<", "<=", ">", ">="})) {
    return invalid("--where {} is not a condition such as 'depth<1' or 'site=North', in quotes",
                   excerpt(text));
  }
  return Condition{FLOTILLA_TRY(find_column(table, text.substr(0, start), "--where")), sign,
                   trimmed(text.substr(end))};
}

bool holds(std::string_view sign, std::partial_ordering order) {
  if (sign == "!=") return !std::is_eq(order);
  return (sign.starts_with('<') && std::is_lt(order)) ||
         (sign.starts_with('>') && std::is_gt(order)) || (sign.ends_with('=') && std::is_eq(order));
}

/// How each row's cell compares with the bound.
Result<std::vector<std::partial_ordering>> compare(const Table& table, const Condition& condition,
                                                   char decimal_mark,
                                                   std::optional<DateOrder> date_order) {
  const auto& [column, sign, bound] = condition;
  std::vector<std::partial_ordering> orders;
  const Result<double> number = parse_number(bound);
  const Result<double> limit = number ? number : parse_time(bound);
  if (limit) {
    const std::vector<double> values =
        number ? FLOTILLA_TRY(read_numbers(table, column, decimal_mark))
               : FLOTILLA_TRY(read_times(table, {&column, 1}, date_order)).times_s;
    for (const double value : values) orders.push_back(value <=> *limit);
    return orders;
  }
  if (sign.starts_with('<') || sign.starts_with('>')) {
    return invalid("--where: {} is neither a number nor a time such as 2024-06-30T14:00",
                   excerpt(bound));
  }
  const std::string wanted = lower_case(bound);
  for (std::size_t row = 0; row < table.size(); ++row)
    orders.emplace_back(lower_case(table.cell(row, column)) <=> wanted);
  return orders;
}

}  // namespace

Result<std::vector<std::string>> unmet_conditions(const Table& table,
                                                  std::span<const std::string> conditions,
                                                  char decimal_mark,
                                                  std::optional<DateOrder> date_order) {
  std::vector<std::string> unmet(table.size());
  for (const std::string& text : conditions) {
    const Condition condition = FLOTILLA_TRY(parse_condition(table, text));
    const auto orders = FLOTILLA_TRY(compare(table, condition, decimal_mark, date_order));
    const std::string reason = fmt::format("it does not meet --where {}", excerpt(text));
    for (std::size_t row = 0; row < table.size(); ++row) {
      if (unmet[row].empty() && !holds(condition.sign, orders[row])) unmet[row] = reason;
    }
  }
  return unmet;
}

}  // namespace flotilla::table
