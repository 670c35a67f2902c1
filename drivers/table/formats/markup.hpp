#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "drivers/table/formats/source.hpp"

namespace flotilla::table {

/// An element's text stops growing past this.
inline constexpr std::size_t kMaxMarkupCellBytes = 1 << 16;

/// Is told of a document's elements and text in order. Names are without their namespace prefix.
class MarkupHandler {
 public:
  /// Gives the value of an attribute, or nothing.
  using Attributes = std::function<std::string_view(std::string_view name)>;

  virtual ~MarkupHandler() = default;
  virtual void start(std::string_view name, const Attributes& attributes) = 0;
  virtual void text(std::string_view text) = 0;
  virtual void end(std::string_view name) = 0;
  /// Asked after each block of the file. An error ends the reading.
  [[nodiscard]] virtual Result<> check() const = 0;
};

enum class Markup : std::uint8_t { kHtml, kXml };

/// Streams the source through libxml2, which builds no tree, expands no entity of the document's
/// own and opens no other file. HTML is repaired as it is read, and XML must be well formed.
Result<> read_markup(Source& source, Markup markup, MarkupHandler& handler);

/// The same for each XML file in a zip archive whose name fits the shell pattern.
Result<> read_zipped_xml(const Source& archive, const char* pattern, MarkupHandler& handler);

/// The start of the text in lower case, if its first letter opens a tag; else nothing.
std::string markup_head(const Source& source);

}  // namespace flotilla::table
