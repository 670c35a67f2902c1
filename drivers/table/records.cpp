#include "drivers/table/records.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace flotilla::table {
namespace {

constexpr std::size_t kMaxCellBytes = std::size_t{512} << 20;

/// Holds any double in its shortest form.
using Digits = std::array<char, 32>;

template <class Number>
std::string_view shortest(Number number, Digits& digits) {
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

}  // namespace

void Records::add_cell(std::string_view text) {
  text_ += text;
  starts_.push_back(text_.size());
}

void Records::add_number(double number) {
  Digits digits;
  add_cell(std::isnan(number) ? "" : shortest(number, digits));
}

void Records::end_row(int line) {
  const std::uint32_t first = rows_.empty() ? 0 : rows_.back().end;
  if (starts_[first] == text_.size()) {
    starts_.resize(first + 1);
  } else {
    rows_.push_back({first, static_cast<std::uint32_t>(starts_.size() - 1), line});
  }
}

Result<> Records::check_size() const {
  if (size() > kMaxRows) return invalid("has over {} million rows", kMaxRows / 1'000'000);
  if (text_.size() + starts_.size() > kMaxCellBytes)
    return invalid("has over {} MB in its cells", kMaxCellBytes >> 20);
  return {};
}

std::size_t Records::filled_width(std::size_t row) const {
  std::size_t filled = width(row);
  while (cell(row, filled - 1).empty()) --filled;
  return filled;
}

std::string_view Records::cell(std::size_t row, std::size_t column) const {
  if (column >= width(row)) return {};
  const std::size_t index = rows_[row].first + column;
  return std::string_view(text_).substr(starts_[index], starts_[index + 1] - starts_[index]);
}

double as_written(float number) {
  Digits digits;
  const std::string_view text = shortest(number, digits);
  double written = number;
  std::from_chars(text.data(), text.data() + text.size(), written);
  return written;
}

}  // namespace flotilla::table
