#include "drivers/table/rules/rules.hpp"

#include <cmath>

namespace flotilla::table {

void Readings::leave_out(std::size_t row, const std::string& reason) {
  if (std::isnan(numbers[row])) return;
  numbers[row] = NAN;
  if (reasons_.back() != reason) reasons_.push_back(reason);
  reason_numbers_.resize(numbers.size());
  reason_numbers_[row] = reasons_.size() - 1;
}

std::string_view Readings::reason(std::size_t row) const {
  return reasons_[reason_numbers_.empty() ? 0 : reason_numbers_[row]];
}

std::vector<std::size_t> Readings::rows() const {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (!std::isnan(numbers[row])) rows.push_back(row);
  }
  return rows;
}

Result<std::vector<std::string>> apply_rules(const RowContext& rows, std::span<Readings> values,
                                             bool keep_all) {
  std::vector<std::string> notes;
  for (Readings& column : values) {
    if (!keep_all) {
      notes.push_back(leave_out_flagged(rows, column));
      leave_out_sentinels(rows, column);
    }
    notes.push_back(FLOTILLA_TRY(unify_units(rows, column)));
    if (!keep_all) notes.push_back(leave_out_lost_bottom(rows, column));
  }
  if (!keep_all && !values.empty()) leave_out_in_air(rows, values);
  std::erase(notes, "");
  return notes;
}

}  // namespace flotilla::table
