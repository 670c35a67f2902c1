#include "app/shell/settings.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <sstream>

#include "core/options.hpp"
#include "core/text.hpp"
#include "drivers/storage/files.hpp"
#include "messages/bounds.pb.h"
#include "messages/mission.pb.h"
#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;
using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

void list_keys(const Descriptor& type, const std::string& prefix, std::vector<std::string>& keys) {
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    keys.push_back(prefix + field.name());
    const Descriptor* inner = field.message_type();
    if (inner != nullptr && inner != pb::Choice::descriptor() && inner != pb::Place::descriptor()) {
      list_keys(*inner, keys.back() + ".", keys);
    }
  }
}

/// The field's spec, narrowed to the whole numbers that both it and a double hold exactly.
OptionSpec spec_of_key(const FieldDescriptor& field) {
  constexpr double kMaxUint32 = std::numeric_limits<std::uint32_t>::max();
  constexpr double kMaxExactInteger = 0x1p53;
  OptionSpec spec = spec_of(field);
  if (spec.type != OptionSpec::Type::kInteger) return spec;
  spec.min = std::max(spec.min, 0.0);
  spec.max = std::min(spec.max,
                      field.type() == FieldDescriptor::TYPE_UINT32 ? kMaxUint32 : kMaxExactInteger);
  return spec;
}

/// A single value as the user would have typed it after `--set`.
Result<std::string> text_of(const toml::node& node) {
  if (node.is_string()) return *node.value<std::string>();
  if (node.is_boolean()) return *node.value<bool>() ? "true" : "false";
  if (node.is_integer()) return std::to_string(*node.value<std::int64_t>());
  if (node.is_floating_point()) return fmt::format("{}", *node.value<double>());
  return invalid("expected text, a number, true or false");
}

Result<std::string> joined_text(const toml::array& items) {
  if (items.empty()) return invalid("the list is empty");
  std::string text;
  for (const toml::node& item : items)
    text += (text.empty() ? "" : "/") + FLOTILLA_TRY(text_of(item));
  return text;
}

/// Copies TOML into a message, key by key.
class Reader {
 public:
  /// `file` is empty for the command line.
  Reader(const google::protobuf::Message& root, fs::path file)
      : root_(*root.GetDescriptor()), file_(std::move(file)) {}

  Result<> read_table(const toml::table& table, const std::string& prefix,
                      google::protobuf::Message& message) const {
    for (const auto& [name, node] : table) {
      const std::string key = prefix + lower_case(name.str());
      const FieldDescriptor* field =
          message.GetDescriptor()->FindFieldByName(key.substr(prefix.size()));
      if (field == nullptr) return at(node, refuse_key(key));
      if (!field->is_repeated()) {
        FLOTILLA_TRY(read_value(node, key, *field, message));
        continue;
      }
      message.GetReflection()->ClearField(&message, field);
      const toml::array* items = node.as_array();
      const bool one_place = field->message_type() == pb::Place::descriptor() && items != nullptr &&
                             !items->empty() && items->front().is_number();
      if (items == nullptr || one_place) {
        FLOTILLA_TRY(read_value(node, key, *field, message));
      } else {
        for (const toml::node& item : *items) FLOTILLA_TRY(read_value(item, key, *field, message));
      }
    }
    return {};
  }

 private:
  [[nodiscard]] Result<> refuse_key(const std::string& key) const {
    std::vector<std::string> keys;
    list_keys(root_, "", keys);
    const Error error = unknown_key(key, keys).value();
    if (file_.empty() || root_.FindFieldByName(key.substr(key.rfind('.') + 1)) == nullptr)
      return tl::unexpected(error);
    return invalid("{} That one must stand above the first [table]", error.message);
  }

  /// For a plain value where a table belongs.
  [[nodiscard]] Result<> refuse_value(const std::string& key, const FieldDescriptor& field) const {
    const std::string& first = field.message_type()->field(0)->name();
    if (!field.is_repeated())
      return invalid("{0} is a table of settings, such as {0}.{1}", key, first);
    std::vector<std::string> keys;
    list_keys(root_, "", keys);
    const auto namesake = std::ranges::find_if(
        keys, [&](const std::string& other) { return other.ends_with("." + key); });
    return invalid("{} is a list of tables, such as [{{{} = ...}}]{}", key, first,
                   namesake == keys.end() ? "" : fmt::format("; did you mean '{}'?", *namesake));
  }

  /// Puts the node's file and line before an error.
  [[nodiscard]] Result<> at(const toml::node& node, Result<> outcome) const {
    if (file_.empty()) return outcome;
    return in_context(fmt::format("{}:{}", file_.string(), node.source().begin.line),
                      std::move(outcome));
  }

  Result<> read_value(const toml::node& node, const std::string& key, const FieldDescriptor& field,
                      google::protobuf::Message& message) const {
    if (field.message_type() == nullptr)
      return at(node, in_context(key, read_scalar(node, field, message)));
    const auto& write = *message.GetReflection();
    google::protobuf::Message& inner = field.is_repeated()
                                           ? *write.AddMessage(&message, &field)
                                           : *write.MutableMessage(&message, &field);
    if (auto* choice = dynamic_cast<pb::Choice*>(&inner))
      return at(node, in_context(key, read_choice(node, *choice)));
    if (auto* place = dynamic_cast<pb::Place*>(&inner))
      return at(node, in_context(key, read_place(node, *place)));
    if (!node.is_table()) return at(node, refuse_value(key, field));
    return read_table(*node.as_table(), key + ".", inner);
  }

  static Result<> read_choice(const toml::node& node, pb::Choice& choice) {
    if (!node.is_table()) {
      const std::string name = FLOTILLA_TRY(text_of(node));
      if (choice.has_name() && choice.name() != name)
        choice.clear_options();  // They belong to the choice that this one replaces.
      choice.set_name(name);
      return {};
    }
    if (const toml::node* name = node.as_table()->get("name"))
      FLOTILLA_TRY(read_choice(*name, choice));
    for (const auto& [key, value] : *node.as_table()) {
      if (key != "name")
        (*choice.mutable_options())[lower_case(key.str())] = FLOTILLA_TRY(text_of(value));
    }
    return {};
  }

  static Result<> read_place(const toml::node& node, pb::Place& place) {
    const toml::array* pair = node.as_array();
    if (pair == nullptr || pair->size() != 2) return invalid("a place is [longitude, latitude]");
    place.set_x(FLOTILLA_TRY(text_of(pair->front()).and_then(parse_number)));
    place.set_y(FLOTILLA_TRY(text_of(pair->back()).and_then(parse_number)));
    return {};
  }

  Result<> read_scalar(const toml::node& node, const FieldDescriptor& field,
                       google::protobuf::Message& message) const {
    const auto& write = *message.GetReflection();
    const OptionSpec spec = spec_of_key(field);
    const bool is_list = node.is_array() && field.options().GetExtension(pb::joined);
    std::string text = FLOTILLA_TRY(is_list ? joined_text(*node.as_array()) : text_of(node));
    if (field.type() == FieldDescriptor::TYPE_STRING) {
      if (field.options().GetExtension(pb::path))
        text = fs::absolute(file_.parent_path() / text).lexically_normal();
      field.is_repeated() ? write.AddString(&message, &field, text)
                          : write.SetString(&message, &field, text);
    } else if (spec.type == OptionSpec::Type::kFlag) {
      write.SetBool(&message, &field, FLOTILLA_TRY(parse_flag(lower_case(text))));
    } else if (const auto* type = field.enum_type()) {
      const auto found = std::ranges::find(spec.choices, spelled(text));
      if (found == spec.choices.end()) return unknown_name("value", text, spec.choices);
      write.SetEnum(&message, &field, type->value(static_cast<int>(found - spec.choices.begin())));
    } else {
      set_number(FLOTILLA_TRY(parse_bounded(spec, text)), field, message);
    }
    return {};
  }

  static void set_number(double number, const FieldDescriptor& field,
                         google::protobuf::Message& message) {
    const auto& write = *message.GetReflection();
    if (field.type() == FieldDescriptor::TYPE_DOUBLE) {
      field.is_repeated() ? write.AddDouble(&message, &field, number)
                          : write.SetDouble(&message, &field, number);
    } else if (field.type() == FieldDescriptor::TYPE_UINT32) {
      const auto whole = static_cast<std::uint32_t>(number);
      field.is_repeated() ? write.AddUInt32(&message, &field, whole)
                          : write.SetUInt32(&message, &field, whole);
    } else {
      write.SetUInt64(&message, &field, static_cast<std::uint64_t>(number));
    }
  }

  const Descriptor& root_;
  fs::path file_;
};

/// For a line such as `planner = horizon`, of which the parser says only what else it expected.
std::string quoting_hint(std::string_view text, const toml::source_position& error) {
  const std::vector<std::string_view> lines = split(text, '\n');
  if (error.line < 1 || error.line > lines.size()) return {};
  std::istringstream line{std::string(lines[error.line - 1])};
  std::string key;
  std::string word;
  if (!std::getline(line, key, '=') || !(line >> word) || error.column <= key.size()) return {};
  const bool is_text = std::isalpha(static_cast<unsigned char>(word[0])) != 0 || word[0] == '/';
  if (!is_text || parse_flag(lower_case(word))) return {};
  return fmt::format("; text needs quotes, as in {:?}", word);
}

Result<toml::table> parse_toml(const std::string& text, const std::string& source) {
  try {
    return toml::parse(text, source);
  } catch (const toml::parse_error& error) {
    const toml::source_position& place = error.source().begin;
    return invalid("{}:{}:{}: {}{}", source, place.line, place.column, error.description(),
                   quoting_hint(text, place));
  }
}

toml::table table_of(const google::protobuf::Message& message);

void append_value(const google::protobuf::Message& message, const FieldDescriptor* field, int item,
                  toml::array& values) {
  const auto& read = *message.GetReflection();
  const bool one = !field->is_repeated();
  if (field->message_type() != nullptr) {
    const google::protobuf::Message& inner =
        one ? read.GetMessage(message, field) : read.GetRepeatedMessage(message, field, item);
    if (const auto* place = dynamic_cast<const pb::Place*>(&inner)) {
      return values.push_back(toml::array{place->x(), place->y()});
    }
    return values.push_back(table_of(inner));
  }
  switch (field->type()) {
    case FieldDescriptor::TYPE_STRING:
      return values.push_back(one ? read.GetString(message, field)
                                  : read.GetRepeatedString(message, field, item));
    case FieldDescriptor::TYPE_DOUBLE:
      return values.push_back(one ? read.GetDouble(message, field)
                                  : read.GetRepeatedDouble(message, field, item));
    case FieldDescriptor::TYPE_UINT32:
      return values.push_back(one ? read.GetUInt32(message, field)
                                  : read.GetRepeatedUInt32(message, field, item));
    case FieldDescriptor::TYPE_BOOL:
      return values.push_back(read.GetBool(message, field));
    case FieldDescriptor::TYPE_ENUM:
      return values.push_back(spelled(read.GetEnum(message, field)->name()));
    default:
      return values.push_back(static_cast<std::int64_t>(read.GetUInt64(message, field)));
  }
}

toml::table table_of(const google::protobuf::Message& message) {
  toml::table table;
  if (const auto* choice = dynamic_cast<const pb::Choice*>(&message)) {
    if (choice->has_name()) table.insert("name", choice->name());
    for (const auto& [key, value] : choice->options()) table.insert(key, value);
    return table;
  }
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    toml::array values;
    const int count = field->is_repeated() ? message.GetReflection()->FieldSize(message, field) : 1;
    for (int item = 0; item < count; ++item) append_value(message, field, item, values);
    table.insert(field->name(),
                 field->is_repeated() ? static_cast<toml::node&>(values) : values.front());
  }
  return table;
}

}  // namespace

Result<> read_settings(const fs::path& file, google::protobuf::Message& settings) {
  constexpr std::uintmax_t kMaxBytes = 16 << 20;
  if (std::error_code unknown; fs::file_size(file, unknown) > kMaxBytes && !unknown) {
    return invalid("{} is over {} MB, too large for a settings file", file.string(),
                   kMaxBytes >> 20);
  }
  const std::string text = FLOTILLA_TRY(read_file(file));
  if (text.find('\0') != std::string::npos)
    return invalid("{} is not UTF-8 text, as TOML must be", file.string());
  if (text.find_first_not_of(" \t\r\n") == std::string::npos)
    return invalid("{} is empty", file.string());
  FLOTILLA_TRY(
      Reader(settings, file).read_table(FLOTILLA_TRY(parse_toml(text, file)), "", settings));
  return in_context(file, validate(settings));
}

Result<> set_key(const std::string& key, const std::string& value,
                 google::protobuf::Message& settings) {
  const auto parsed = parse_toml("value = " + value, key);
  const toml::node* given = parsed && parsed->size() == 1 ? parsed->get("value") : nullptr;
  // Numbers stay as typed, since "007" or "1e3" may be a name.
  const toml::value<std::string> plain(value);
  const bool structured =
      given != nullptr && (given->is_array() || given->is_table() || given->is_string());

  toml::table root;
  toml::table* table = &root;
  std::string rest = key;
  for (std::size_t dot = 0; (dot = rest.find('.')) != std::string::npos; rest.erase(0, dot + 1)) {
    table = table->insert(rest.substr(0, dot), toml::table{}).first->second.as_table();
  }
  table->insert(rest, structured ? *given : static_cast<const toml::node&>(plain));
  FLOTILLA_TRY(Reader(settings, {}).read_table(root, "", settings));
  return validate(settings);
}

std::string to_toml(const google::protobuf::Message& settings) {
  std::ostringstream text;
  text << toml::toml_formatter(table_of(settings), toml::format_flags::allow_unicode_strings)
       << '\n';
  return text.str();
}

}  // namespace flotilla
