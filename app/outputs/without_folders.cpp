#include "app/outputs/without_folders.hpp"

#include <filesystem>
#include <vector>

#include "messages/bounds.pb.h"

namespace flotilla {
namespace {

using google::protobuf::FieldDescriptor;

void strip_paths(google::protobuf::Message& message) {
  const auto& access = *message.GetReflection();
  const auto name_only = [](const std::string& path) {
    return std::filesystem::path(path).filename().string();
  };
  std::vector<const FieldDescriptor*> fields;
  access.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool is_path = field->options().GetExtension(pb::path);
    const bool has_fields = field->message_type() != nullptr && !field->is_map();
    if (!field->is_repeated()) {
      if (is_path) access.SetString(&message, field, name_only(access.GetString(message, field)));
      if (has_fields) strip_paths(*access.MutableMessage(&message, field));
      continue;
    }
    for (int i = 0; i < access.FieldSize(message, field); ++i) {
      if (is_path)
        access.SetRepeatedString(&message, field, i,
                                 name_only(access.GetRepeatedString(message, field, i)));
      if (has_fields) strip_paths(*access.MutableRepeatedMessage(&message, field, i));
    }
  }
}

}  // namespace

std::string without_folders(std::string_view text) {
  constexpr std::string_view kBeforePath = " \t\n'\"`(=[";
  constexpr std::string_view kAfterPath = ":\"`\n";
  std::string kept;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool starts_word = at == 0 || kBeforePath.find(text[at - 1]) != kBeforePath.npos;
    if (starts_word && text[at] == '/' && at + 1 < text.size() && text[at + 1] != ' ') {
      // A folder's name may hold spaces, so the path runs on to the next one, or to a colon or a
      // quote.
      const std::size_t end =
          std::min({text.find_first_of(kAfterPath, at), text.find(" /", at), text.size()});
      at = text.rfind('/', end - 1);
    } else {
      kept += text[at];
    }
  }
  return kept;
}

pb::Mission without_folders(pb::Mission mission) {
  strip_paths(mission);
  for (auto& [name, value] : *mission.mutable_planner()->mutable_options())
    value = without_folders(value);
  return mission;
}

}  // namespace flotilla
