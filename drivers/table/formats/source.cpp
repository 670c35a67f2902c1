#include "drivers/table/formats/source.hpp"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "core/text.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 18;
constexpr std::size_t kMaxLineBytes = std::size_t{16} << 20;
constexpr std::size_t kMaxHeadLines = 2000;

/// Turns blocks of bytes into UTF-8, wherever they cut a letter.
class Decoder {
 public:
  explicit Decoder(const std::string& encoding) : from_(ucnv_open(encoding.c_str(), &status_)) {}

  [[nodiscard]] bool is_known() const { return from_.isValid() != 0; }

  std::string decode(std::string_view bytes, bool at_end) {
    constexpr std::size_t kMostBytesALetter = 4;
    std::string text(kMostBytesALetter * (bytes.size() + kMostBytesALetter), '\0');
    char* out = text.data();
    const char* in = bytes.data();
    status_ = U_ZERO_ERROR;
    ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, out + text.size(), &in,
                   in + bytes.size(), pivot_.data(), &pivot_in_, &pivot_out_,
                   pivot_.data() + pivot_.size(), 0, static_cast<UBool>(at_end), &status_);
    text.resize(out - text.data());
    return text;
  }

 private:
  UErrorCode status_ = U_ZERO_ERROR;
  icu::LocalUConverterPointer to_{ucnv_open("UTF-8", &status_)};
  icu::LocalUConverterPointer from_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_in_ = pivot_.data();
  UChar* pivot_out_ = pivot_.data();
};

/// Cuts text into lines, wherever its blocks end.
class LineCutter {
 public:
  using Take = std::function<Result<>(std::string_view, int)>;

  Result<> feed(std::string_view text, const Take& take) {
    while (!text.empty()) {
      if (std::exchange(after_cr_, false) && text[0] == '\n') text.remove_prefix(1);
      const std::size_t length =
          std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
      line_ += text.substr(0, length);
      if (line_.size() > kMaxLineBytes)
        return invalid("line {} is over {} MB long", number_ + 1, kMaxLineBytes >> 20);
      if (length == text.size()) break;
      after_cr_ = text[length] == '\r';
      text.remove_prefix(length + 1);
      FLOTILLA_TRY(take(line_, ++number_));
      line_.clear();
    }
    return {};
  }

  Result<> finish(const Take& take) { return line_.empty() ? Result<>{} : take(line_, ++number_); }

 private:
  std::string line_;
  int number_ = 0;
  bool after_cr_ = false;
};

tl::unexpected<Error> too_large(std::size_t max_mb) {
  return invalid("is over the limit of {} MB for its format", max_mb);
}

}  // namespace

Source::Source(std::istream& stream, std::filesystem::path path)
    : stream_(&stream), path_(std::move(path)) {}

Result<Source> Source::open(std::istream& stream, std::filesystem::path path,
                            const std::string& encoding) {
  Source source(stream, std::move(path));
  source.append_block(source.head_);
  if (source.head_.empty()) return invalid("is empty");
  UErrorCode status = U_ZERO_ERROR;
  int mark_bytes = 0;
  const char* marked = ucnv_detectUnicodeSignature(
      source.head_.data(), static_cast<int>(source.head_.size()), &mark_bytes, &status);
  source.mark_bytes_ = mark_bytes;
  source.encoding_ = marked != nullptr ? marked : encoding.empty() ? "UTF-8" : encoding;
  Decoder decoder(source.encoding_);
  if (!decoder.is_known())
    return invalid("the encoding '{}' is not known; try windows-1252", encoding);

  const LineCutter::Take keep = [&](std::string_view line, int /*number*/) -> Result<> {
    if (source.head_lines_.size() < kMaxHeadLines) source.head_lines_.emplace_back(line);
    return {};
  };
  LineCutter cutter;
  FLOTILLA_TRY(cutter.feed(decoder.decode(source.head().substr(mark_bytes), stream.eof()), keep));
  if (stream.eof() || source.head_lines_.empty()) FLOTILLA_TRY(cutter.finish(keep));
  return source;
}

bool Source::has_extension(std::initializer_list<std::string_view> extensions) const {
  return is_one_of(lower_case(path_.extension().string()), extensions);
}

Result<> Source::limit_size(std::size_t max_mb) {
  max_mb_ = max_mb;
  std::error_code unknown;
  const std::uintmax_t bytes = std::filesystem::file_size(path_, unknown);
  if (!unknown && bytes > max_mb << 20) return too_large(max_mb);
  return {};
}

void Source::append_block(std::string& bytes) {
  std::array<char, 4096> piece{};
  for (std::size_t added = 0; added < kBlockBytes && stream_->good(); added += piece.size()) {
    const std::streamsize count = stream_->read(piece.data(), piece.size()).gcount();
    bytes.append(piece.data(), count);
    bytes_read_ += count;
  }
}

Result<> Source::read_bytes(
    const std::function<Result<std::size_t>(std::string_view, bool)>& take) {
  for (std::string pending = head_;; append_block(pending)) {
    if (stream_->bad()) return failed("cannot be read to its end");
    if (bytes_read_ > max_mb_ << 20) return too_large(max_mb_);
    const bool at_end = !stream_->good();
    pending.erase(0, FLOTILLA_TRY(take(pending, at_end)));
    if (at_end) return {};
  }
}

Result<> Source::read_text(const std::function<Result<>(std::string_view)>& take) {
  Decoder decoder(encoding_);
  std::size_t mark_bytes = mark_bytes_;
  return read_bytes([&](std::string_view bytes, bool at_end) -> Result<std::size_t> {
    const std::string text = decoder.decode(bytes.substr(std::exchange(mark_bytes, 0)), at_end);
    has_unknown_letters_ = has_unknown_letters_ || text.find(kUnknownLetter) != std::string::npos;
    FLOTILLA_TRY(take(text));
    return bytes.size();
  });
}

Result<> Source::read_lines(const std::function<Result<>(std::string_view, int)>& take) {
  LineCutter cutter;
  FLOTILLA_TRY(read_text([&](std::string_view text) { return cutter.feed(text, take); }));
  return cutter.finish(take);
}

}  // namespace flotilla::table
