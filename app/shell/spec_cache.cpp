#include "app/shell/spec_cache.hpp"

#include "drivers/storage/files.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla {

Result<std::optional<pb::MissionSpec>> SpecCache::read() const {
  if (!std::filesystem::exists(file_)) return std::nullopt;
  pb::MissionSpec spec;
  if (!spec.ParseFromString(FLOTILLA_TRY(read_file(file_))) || !validate(spec))
    return invalid("{} is damaged; remove it to fetch it again", file_.string());
  return spec;
}

Result<> SpecCache::write(const pb::MissionSpec& spec) const {
  const std::string bytes = spec.SerializeAsString();
  // A boat that restarts on a full disk must still run.
  return read_file(file_).value_or("") == bytes ? Result<>{} : replace_file(file_, bytes);
}

}  // namespace flotilla
