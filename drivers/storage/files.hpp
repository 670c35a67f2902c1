#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/log_file.hpp"

namespace flotilla {

Result<std::string> read_file(const std::filesystem::path& file);

/// `write` makes a draft at the path that it is given, which then takes the file's place. The file
/// is either as it was or wholly new, even across a power cut or beside another writer.
Result<> replace_file_by(const std::filesystem::path& file,
                         const std::function<Result<>(const std::filesystem::path& draft)>& write);
Result<> replace_file(const std::filesystem::path& file, std::string_view bytes,
                      std::filesystem::perms permissions = std::filesystem::perms{0666});

/// It holds no descriptor between calls, so one process can carry thousands.
std::shared_ptr<LogFile> open_log_file(const std::filesystem::path& file);

/// Makes the folder if need be, and keeps other Flotilla processes out of it while the result
/// lives.
Result<std::shared_ptr<void>> lock_folder(const std::filesystem::path& folder);

/// With whatever a file system or a spreadsheet would act on replaced by '_'.
std::string safe_file_name(std::string name);

}  // namespace flotilla
