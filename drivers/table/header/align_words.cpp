#include "drivers/table/header/align_words.hpp"

#include <algorithm>

#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

/// Joins each word to the one before it wherever `continues` says so.
template <class Continues>
std::vector<std::string_view> phrases(std::string_view line, const Continues& continues) {
  std::vector<std::string_view> found;
  for (const std::string_view word : split_at_blanks(line)) {
    if (found.empty() || !continues(found.back(), {found.back().end(), word.begin()}, word)) {
      found.push_back(word);
    } else {
      found.back() = {found.back().begin(), word.end()};
    }
  }
  return found;
}

bool after_one_space(std::string_view /*phrase*/, std::string_view gap, std::string_view /*word*/) {
  return gap == " ";
}

bool in_brackets_or_quotes(std::string_view phrase, std::string_view /*gap*/,
                           std::string_view word) {
  const auto count = [&](char letter) { return std::ranges::count(phrase, letter); };
  return word[0] == '(' || word[0] == '[' || count('(') > count(')') || count('[') > count(']') ||
         count('"') % 2 == 1;
}

std::vector<std::string> unquoted(std::span<const std::string_view> phrases) {
  std::vector<std::string> cells(phrases.begin(), phrases.end());
  for (std::string& cell : cells) std::erase(cell, '"');
  return cells;
}

/// In letters, of which "°" is one.
std::size_t letters_in(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

WordAligner::WordAligner(std::size_t width, std::span<const std::string_view> data_lines)
    : width_(width) {
  for (const std::string_view line : data_lines) {
    const std::vector<std::string_view> words = split_at_blanks(line);
    if (words.size() != width || line.find('\t') != kNone) continue;
    extents_.resize(width, {kNone, 0});
    for (std::size_t column = 0; column < width; ++column) {
      const std::size_t begin = words[column].data() - line.data();
      extents_[column] = {std::min(extents_[column].begin, begin),
                          std::max(extents_[column].end, begin + words[column].size())};
    }
  }
  const auto overlap = [](Extent left, Extent right) { return left.end >= right.begin; };
  if (std::ranges::adjacent_find(extents_, overlap) != extents_.end()) extents_.clear();
}

std::vector<std::string> WordAligner::cells(std::string_view line, bool may_have_gaps) const {
  constexpr std::size_t kMaxLineBytes = 1 << 14;
  if (line.size() > kMaxLineBytes) return {};
  const std::vector<std::string_view> spaced = phrases(line, after_one_space);
  if (spaced.size() == width_) return unquoted(spaced);
  // Only wide gaps show that the line was laid out to stand over the columns.
  if (spaced.size() > 1) {
    if (std::vector<std::string> placed = by_position(line, may_have_gaps); !placed.empty())
      return placed;
  }
  for (const auto& words : {phrases(line, in_brackets_or_quotes), split_at_blanks(line)}) {
    if (words.size() == width_) return unquoted(words);
  }
  return {};
}

WordAligner::Extent WordAligner::extent_of(std::string_view line, std::string_view text) {
  const std::size_t begin = letters_in({line.begin(), text.begin()});
  return {begin, begin + letters_in(text)};
}

/// A word belongs to the column that it stands over. One that stands over none, as the "deg" of
/// "deg C" may, goes with the neighbour that is one space away. Empty if that is in doubt.
std::vector<WordAligner::Placed> WordAligner::place(std::string_view line,
                                                    std::string_view phrase) const {
  std::vector<Placed> cells;
  bool has_loose_word = false;
  for (const std::string_view word : split_at_blanks(phrase)) {
    const auto is_under = [own = extent_of(line, word)](Extent extent) {
      return extent.begin < own.end && own.begin < extent.end;
    };
    const auto under = std::ranges::count_if(extents_, is_under);
    if (under > 1) return {};
    const std::size_t column = std::ranges::find_if(extents_, is_under) - extents_.begin();
    if (under == 1 && (cells.empty() || cells.back().column != column)) {
      if (!cells.empty() && has_loose_word) return {};  // It could be part of either name.
      cells.push_back({column, {cells.empty() ? phrase.begin() : word.begin(), word.end()}});
    } else if (!cells.empty()) {
      cells.back().text = {cells.back().text.begin(), word.end()};
    }
    has_loose_word = under == 0;
  }
  return cells;
}

std::vector<std::string> WordAligner::by_position(std::string_view line, bool may_have_gaps) const {
  if (extents_.empty() || line.find('\t') != kNone) return {};
  std::vector<std::string> cells(width_);
  bool splits_a_phrase = false;
  bool is_flush_left = true;
  bool is_flush_right = true;
  for (const std::string_view phrase : phrases(line, after_one_space)) {
    const std::vector<Placed> placed = place(line, phrase);
    if (placed.empty()) return {};
    splits_a_phrase = splits_a_phrase || placed.size() > 1;
    for (const auto& [column, text] : placed) {
      if (!cells[column].empty()) return {};
      cells[column] = text;
      is_flush_left = is_flush_left && extent_of(line, text).begin == extents_[column].begin;
      is_flush_right = is_flush_right && extent_of(line, text).end == extents_[column].end;
    }
  }
  // One space parts two names only if all are flush with their columns, on the same side.
  if (splits_a_phrase && !is_flush_left && !is_flush_right) return {};
  if (!may_have_gaps && std::ranges::any_of(cells, &std::string::empty)) return {};
  return cells;
}

}  // namespace flotilla::table
