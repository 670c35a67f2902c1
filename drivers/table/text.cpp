#include "drivers/table/text.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

namespace flotilla::table {
namespace {

std::string utf8(const icu::UnicodeString& text) {
  std::string result;
  return text.toUTF8String(result);
}

icu::UnicodeString unicode(std::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<int>(text.size())});
}

icu::UnicodeString folded(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  return icu::Normalizer2::getNFKCInstance(status)->normalize(unicode(text), status);
}

}  // namespace

std::vector<std::string> words_of(std::string_view name) {
  const icu::UnicodeString text = folded(name);
  std::vector<std::string> words;
  icu::UnicodeString word;
  const auto end_word = [&] {
    if (word.length() > 0) words.push_back(utf8(word.foldCase()));
    word.remove();
  };
  for (int i = 0; i < text.length(); i = text.moveIndex32(i, 1)) {
    const UChar32 letter = text.char32At(i);
    // The word must have two letters already, or "pH" and "mS" would be split.
    if (word.length() > 1 && u_isupper(letter) != 0 && u_islower(word[word.length() - 1]) != 0)
      end_word();
    if (u_isalnum(letter) != 0 || letter == '%') {
      word.append(letter);
    } else {
      end_word();
    }
  }
  end_word();
  return words;
}

std::string_view trimmed(std::string_view text) {
  if (text.empty() || (text.front() > ' ' && text.front() <= '~' && is_digit(text.back())))
    return text;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\u00A0"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string narrowed(std::string_view text) {
  // Other text is left alone, since the same folding would turn 5² into 52.
  if (!text.starts_with("\xEF\xBC")) return std::string(text);
  return utf8(folded(text));
}

std::vector<std::string_view> split_at_blanks(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t end = 0;;) {
    const std::size_t start = text.find_first_not_of(" \t", end);
    if (start == std::string_view::npos) return words;
    end = text.find_first_of(" \t", start);
    words.push_back(text.substr(start, end - start));
  }
}

std::string printable(std::string_view text) {
  icu::UnicodeString shown = unicode(text);
  for (int i = 0; i < shown.length(); ++i) {
    if (u_iscntrl(shown[i]) != 0) shown.setCharAt(i, ' ');
  }
  return utf8(shown);
}

std::string excerpt(std::string_view text) {
  constexpr int kMostLetters = 48;
  icu::UnicodeString shown = unicode(text.substr(0, 4 * kMostLetters + 1));
  if (shown.truncate(shown.moveIndex32(0, kMostLetters)) != 0) shown += "...";
  return fmt::format("'{}'", printable(utf8(shown)));
}

std::string shell_word(std::string_view text) {
  const bool is_plain = std::ranges::all_of(text, [](char letter) {
    return is_digit(letter) || is_letter(letter) || letter == '_' || letter == '.' || letter == ',';
  });
  if (is_plain) return std::string(text);
  std::string quoted = "'";
  for (const char letter : printable(text))
    quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace flotilla::table
