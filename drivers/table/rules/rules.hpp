#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/point.hpp"
#include "drivers/table/table.hpp"

// The rules about which readings belong in a survey. They are the same for every format.
namespace flotilla::table {

/// The numbers of one column, and why any of them was left out.
class Readings {
 public:
  Readings(std::size_t column, std::vector<double> numbers)
      : column(column), numbers(std::move(numbers)) {}

  /// Does nothing to a row that has no number.
  void leave_out(std::size_t row, const std::string& reason);
  /// Empty unless a rule left the row out.
  [[nodiscard]] std::string_view reason(std::size_t row) const;
  /// The rows that have a number, in order.
  [[nodiscard]] std::vector<std::size_t> rows() const;

  std::size_t column;
  std::vector<double> numbers;  ///< One a row; NaN where there is none, or the row is not used.

 private:
  std::vector<std::uint32_t> reason_numbers_;
  std::vector<std::string> reasons_ = {""};
};

/// What the rules may know of the rows beside their readings.
struct RowContext {
  const Table& table;
  std::span<const Point> positions;
  bool is_local = false;
  bool is_time_series = false;  ///< The rows follow each other in time, as a logger's do.
  bool has_covariates = false;  ///< Readings at one place may then differ for a reason.
  char decimal_mark = 0;
};

/// Converts readings in mixed units, and unless `keep_all`, leaves out those that plainly do not
/// belong. Fails if a column mixes what cannot be mapped together. Returns notes for the user.
Result<std::vector<std::string>> apply_rules(const RowContext& rows, std::span<Readings> values,
                                             bool keep_all);

/// Fails if the times, of the rows that are used, are those of surveys months apart. There is one
/// list of times for each way of reading the dates. `columns` hold them.
Result<> check_one_survey(const Table& table, std::span<const std::size_t> columns,
                          std::span<const std::vector<double>> times_s);

// The rules, in the order in which they apply.

/// Returns a note if there is a column of flags whose codes cannot be told.
std::string leave_out_flagged(const RowContext& rows, Readings& values);
void leave_out_sentinels(const RowContext& rows, Readings& values);
/// Returns a note if it converts any.
Result<std::string> unify_units(const RowContext& rows, Readings& values);
/// Returns a note if a column that is not named as a depth looks as if it had lost the bottom.
std::string leave_out_lost_bottom(const RowContext& rows, Readings& values);
void leave_out_in_air(const RowContext& rows, std::span<Readings> values);

/// Whether the column holds an echo sounder's depths.
bool holds_soundings(const RowContext& rows, std::size_t column);

}  // namespace flotilla::table
