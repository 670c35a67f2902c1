#include "drivers/table/formats/markup.hpp"

#include <libxml/HTMLparser.h>
#include <libxml/parser.h>

#include <memory>

#include "core/text.hpp"
#include "drivers/gis/read_archive.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

MarkupHandler& handler_of(void* data) { return *static_cast<MarkupHandler*>(data); }

std::string_view view(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

std::string_view local_name(const xmlChar* name) {
  return view(name).substr(view(name).find(':') + 1);
}

void on_start(void* data, const xmlChar* name, const xmlChar** attributes) {
  const auto find = [&](std::string_view wanted) -> std::string_view {
    for (const xmlChar** pair = attributes; pair != nullptr && pair[0] != nullptr; pair += 2) {
      if (view(pair[0]) == wanted) return view(pair[1]);
    }
    return {};
  };
  handler_of(data).start(local_name(name), find);
}

void on_end(void* data, const xmlChar* name) { handler_of(data).end(local_name(name)); }

void on_text(void* data, const xmlChar* text, int size) {
  handler_of(data).text({reinterpret_cast<const char*>(text), static_cast<std::size_t>(size)});
}

}  // namespace

Result<> read_markup(Source& source, Markup markup, MarkupHandler& handler) {
  xmlInitParser();
  xmlSAXHandler events{};
  events.startElement = on_start;
  events.endElement = on_end;
  events.characters = on_text;
  events.ignorableWhitespace = on_text;
  events.cdataBlock = on_text;
  const bool is_html = markup == Markup::kHtml;
  const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxtPtr)> parser(
      is_html
          ? htmlCreatePushParserCtxt(&events, &handler, nullptr, 0, nullptr, XML_CHAR_ENCODING_UTF8)
          : xmlCreatePushParserCtxt(&events, &handler, nullptr, 0, nullptr),
      [](xmlParserCtxtPtr owned) {
        xmlFreeDoc(owned->myDoc);
        xmlFreeParserCtxt(owned);
      });
  if (!parser) return failed("libxml2 cannot start");
  // The text is already UTF-8, whatever the document says.
  constexpr int kOptions =
      XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC;
  (is_html ? htmlCtxtUseOptions : xmlCtxtUseOptions)(parser.get(), kOptions);

  const auto feed = [&](std::string_view text, bool at_end) -> Result<> {
    const int status = (is_html ? htmlParseChunk : xmlParseChunk)(
        parser.get(), text.data(), static_cast<int>(text.size()), at_end ? 1 : 0);
    if (is_html || status == 0 || parser->wellFormed != 0) return handler.check();
    const xmlError* error = xmlCtxtGetLastError(parser.get());
    if (error == nullptr || error->message == nullptr) return invalid("is not well-formed XML");
    return invalid("line {}: it is cut short, or is not well-formed XML: {}", error->line,
                   trimmed(printable(error->message)));
  };
  bool has_begun = false;
  FLOTILLA_TRY(source.read_text([&](std::string_view text) {
    // XML allows nothing before its declaration, but editors leave blank lines there.
    if (!has_begun) text.remove_prefix(std::min(text.find('<'), text.size()));
    has_begun = has_begun || !text.empty();
    return feed(text, false);
  }));
  return feed("", true);
}

Result<> read_zipped_xml(const Source& archive, const char* pattern, MarkupHandler& handler) {
  constexpr std::size_t kMaxUnpackedMb = 2048;
  return read_archive(archive.path(), pattern, [&](std::istream& stream) -> Result<> {
    Source member = FLOTILLA_TRY(Source::open(stream, {}, ""));
    FLOTILLA_TRY(member.limit_size(kMaxUnpackedMb));
    return read_markup(member, Markup::kXml, handler);
  });
}

std::string markup_head(const Source& source) {
  constexpr std::size_t kBytesLookedAt = 4096;
  std::string head;
  for (const std::string& line : source.head_lines()) {
    if (head.size() > kBytesLookedAt) break;
    if (!trimmed(line).empty()) (head += trimmed(line).substr(0, kBytesLookedAt)) += ' ';
  }
  return head.starts_with('<') ? lower_case(head) : "";
}

}  // namespace flotilla::table
