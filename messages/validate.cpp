#include "messages/validate.hpp"

#include <google/protobuf/stubs/common.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>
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
  double min = 0;
  double max = 0;
  int max_count = 0;
  bool unchecked = false;
};

/// Every heartbeat passes through here, so the options are looked up once a type.
const std::vector<Rule>& rules_of(const Descriptor* type) {
  thread_local std::unordered_map<const Descriptor*, std::vector<Rule>> by_type;
  const auto [found, is_new] = by_type.try_emplace(type);
  for (int i = 0; is_new && i < type->field_count(); ++i) {
    const FieldDescriptor* field = type->field(i);
    const auto& options = field->options();
    const auto bound = [&](const auto& option, double otherwise) {
      return options.HasExtension(option) ? options.GetExtension(option) : otherwise;
    };
    const bool bounded = options.HasExtension(pb::min) || options.HasExtension(pb::max);
    if (!bounded && !field->is_repeated() && field->type() != FieldDescriptor::TYPE_DOUBLE &&
        field->type() != FieldDescriptor::TYPE_STRING && field->message_type() == nullptr) {
      continue;
    }
    constexpr double kLargest = std::numeric_limits<double>::max();
    found->second.push_back({field, bound(pb::min, -kLargest), bound(pb::max, kLargest),
                             static_cast<int>(bound(pb::max_count, kDefaultMaxCount)),
                             options.GetExtension(pb::unchecked)});
  }
  return found->second;
}

Result<> check_number(double value, const Rule& rule) {
  if (!std::isfinite(value)) return invalid(" is {}; it must be a finite number", value);
  if (value < rule.min) return invalid(" is {}; use at least {}", value, rule.min);
  if (value > rule.max) return invalid(" is {}; use at most {}", value, rule.max);
  return {};
}

/// `item` is the place in a list, or -1. The error continues the field's own name.
Result<> check_value(const Message& message, const Rule& rule, int item) {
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

Result<> validate(const Message& message) {
  const auto& read = *message.GetReflection();
  for (const Rule& rule : rules_of(message.GetDescriptor())) {
    const std::string& name = rule.field->name();
    if (!rule.field->is_repeated()) {
      if (!read.HasField(message, rule.field)) continue;
      const auto checked = check_value(message, rule, -1);
      if (!checked) return invalid("{}{}", name, checked.error().message);
      continue;
    }
    const int count = read.FieldSize(message, rule.field);
    if (count > rule.max_count) {
      return invalid("{} has {} items; the limit is {}", name, count, rule.max_count);
    }
    for (int item = 0; item < count && !rule.unchecked; ++item) {
      const auto checked = check_value(message, rule, item);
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
