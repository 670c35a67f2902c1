#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace flotilla::table {

/// What a byte that is not text in the file's encoding becomes.
inline constexpr std::string_view kUnknownLetter = "\uFFFD";

/// The words of a column name in lower case: "GpsLat (°N)" has "gps", "lat" and "n".
std::vector<std::string> words_of(std::string_view name);

std::string_view trimmed(std::string_view text);
/// With the full-width forms that East Asian keyboards type turned into ASCII.
std::string narrowed(std::string_view text);
/// The runs of text between spaces and tabs.
std::vector<std::string_view> split_at_blanks(std::string_view text);

/// With no control characters.
std::string printable(std::string_view text);
/// In quotes, cut short and printable, for a message.
std::string excerpt(std::string_view text);
/// Quoted if need be, for a hint that the user will paste into a shell.
std::string shell_word(std::string_view text);

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_letter(char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; }
inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}
inline bool has_any(std::span<const std::string> words,
                    std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(words,
                             [&](const std::string& word) { return is_one_of(word, choices); });
}

}  // namespace flotilla::table
