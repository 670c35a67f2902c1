#include "messages/wire/validate.hpp"

#include <google/protobuf/stubs/common.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>
#include <utility>
#include <vector>

#include "messages/bounds.pb.h"

namespace flotilla {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr std::size_t kMaxTextBytes = 1024;
constexpr int kDefaultMaxCount = 100'000;

struct Rule {
  const FieldDescriptor* field = nullptr;
  OptionSpec spec;
  int max_count = 0;
  bool unchecked = false;
  const google::protobuf::OneofDescriptor* oneof = nullptr;
};

/// Every heartbeat passes through here, so the options are looked up once a type.
const std::vector<Rule>& rules_of(const Descriptor* type) {
  thread_local std::unordered_map<const Descriptor*, std::vector<Rule>> by_type;
  const auto [found, is_new] = by_type.try_emplace(type);
  for (int i = 0; is_new && i < type->field_count(); ++i) {
    const FieldDescriptor* field = type->field(i);
    const auto& options = field->options();
    const bool bounded = options.HasExtension(pb::min) || options.HasExtension(pb::max);
    if (!bounded && !field->is_repeated() && field->type() != FieldDescriptor::TYPE_DOUBLE &&
        field->type() != FieldDescriptor::TYPE_STRING && field->message_type() == nullptr) {
      continue;
    }
    const int max_count = options.HasExtension(pb::max_count)
                              ? static_cast<int>(options.GetExtension(pb::max_count))
                              : kDefaultMaxCount;
    found->second.push_back({field, spec_of(*field), max_count, options.GetExtension(pb::unchecked),
                             field->real_containing_oneof()});
  }
  return found->second;
}

Result<> check_number(double value, const Rule& rule) {
  const Result<> checked = check_bounds(rule.spec, value);
  return checked ? checked : invalid(": {}", checked.error().message);
}

/// `item` is the place in a list, or -1. The error continues the field's own name.
Result<> check_field(const Message& message, const Rule& rule, int item) {
  const auto& read = *message.GetReflection();
  const FieldDescriptor* field = rule.field;
  switch (field->type()) {
    case FieldDescriptor::TYPE_DOUBLE:
      return check_number(
          item < 0 ? read.GetDouble(message, field) : read.GetRepeatedDouble(message, field, item),
          rule);
    case FieldDescriptor::TYPE_UINT32:
      return item < 0 ? check_number(read.GetUInt32(message, field), rule) : Result<>{};
    case FieldDescriptor::TYPE_UINT64:
      return item < 0 ? check_number(static_cast<double>(read.GetUInt64(message, field)), rule)
                      : Result<>{};
    case FieldDescriptor::TYPE_STRING: {
      std::string scratch;
      const std::string& text =
          item < 0 ? read.GetStringReference(message, field, &scratch)
                   : read.GetRepeatedStringReference(message, field, item, &scratch);
      if (text.size() > kMaxTextBytes) return invalid(" is over {} bytes long", kMaxTextBytes);
      return {};
    }
    case FieldDescriptor::TYPE_MESSAGE: {
      const auto inner = validate(item < 0 ? read.GetMessage(message, field)
                                           : read.GetRepeatedMessage(message, field, item));
      if (!inner) return invalid(".{}", inner.error().message);
      return {};
    }
    default:
      return {};
  }
}

}  // namespace

OptionSpec spec_of(const FieldDescriptor& field) {
  OptionSpec spec{.name = field.name()};
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return spec;
    case FieldDescriptor::CPPTYPE_ENUM:
      for (int i = 0; i < field.enum_type()->value_count(); ++i)
        spec.choices.push_back(spelled(field.enum_type()->value(i)->name()));
      return spec;
    case FieldDescriptor::CPPTYPE_BOOL:
      spec.type = OptionSpec::Type::kFlag;
      return spec;
    case FieldDescriptor::CPPTYPE_DOUBLE:
    case FieldDescriptor::CPPTYPE_FLOAT:
      spec.type = OptionSpec::Type::kNumber;
      break;
    default:
      spec.type = OptionSpec::Type::kInteger;
  }
  if (field.options().HasExtension(pb::min)) spec.min = field.options().GetExtension(pb::min);
  if (field.options().HasExtension(pb::max)) spec.max = field.options().GetExtension(pb::max);
  return spec;
}

Result<> validate(const Message& message) {
  const auto& read = *message.GetReflection();
  const google::protobuf::OneofDescriptor* oneof = nullptr;
  const FieldDescriptor* chosen = nullptr;
  for (const Rule& rule : rules_of(message.GetDescriptor())) {
    const std::string& name = rule.field->name();
    if (!rule.field->is_repeated()) {
      // One question settles all the fields of a oneof.
      if (rule.oneof != nullptr && std::exchange(oneof, rule.oneof) != rule.oneof)
        chosen = read.GetOneofFieldDescriptor(message, oneof);
      if (rule.oneof != nullptr ? chosen != rule.field : !read.HasField(message, rule.field))
        continue;
      const auto checked = check_field(message, rule, -1);
      if (!checked) return invalid("{}{}", name, checked.error().message);
      continue;
    }
    const int count = read.FieldSize(message, rule.field);
    if (count > rule.max_count) {
      return invalid("{} has {} items; the limit is {}", name, count, rule.max_count);
    }
    for (int item = 0; item < count && !rule.unchecked; ++item) {
      const auto checked = check_field(message, rule, item);
      if (!checked) return invalid("{}[{}]{}", name, item + 1, checked.error().message);
    }
  }
  return {};
}

std::string spelled(std::string_view enum_name) {
  std::string text(enum_name);
  for (char& letter : text) letter = letter == '_' ? '-' : static_cast<char>(std::tolower(letter));
  return text;
}

Result<> validate_name(std::string_view name) {
  constexpr std::size_t kMaxNameBytes = 64;
  const bool printable =
      std::ranges::none_of(name, [](unsigned char letter) { return std::iscntrl(letter) != 0; }) &&
      google::protobuf::internal::IsStructurallyValidUTF8(name.data(),
                                                          static_cast<int>(name.size()));
  if (!printable) return invalid("a name must be UTF-8 text with no control characters");
  if (name.empty() || name.size() > kMaxNameBytes) {
    return invalid("the name '{}' must be 1 to {} bytes long", name, kMaxNameBytes);
  }
  return {};
}

}  // namespace flotilla
