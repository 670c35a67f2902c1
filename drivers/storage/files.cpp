#include "drivers/storage/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <random>

namespace flotilla {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags, mode_t mode = 0666)
      : path_(path), number_(open(path.c_str(), flags | O_CLOEXEC, mode)) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  /// To the end. An error on the way fails it, so that no file passes for a shorter one.
  [[nodiscard]] Result<std::string> read_all() const {
    std::string bytes;
    std::array<char, 1 << 16> block;
    while (const ssize_t count = read(number_, block.data(), block.size())) {
      if (count < 0 && errno != EINTR) return failure();
      bytes.append(block.data(), std::max<ssize_t>(count, 0));
    }
    return bytes;
  }

  [[nodiscard]] Result<> write_at(std::size_t offset, std::string_view bytes) const {
    if (number_ < 0 || ftruncate(number_, static_cast<off_t>(offset)) != 0) return failure();
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count =
          pwrite(number_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (count < 0 && errno != EINTR) return failure();
      done += std::max<ssize_t>(count, 0);
    }
    return {};
  }

  [[nodiscard]] Result<> sync() const {
    if (number_ < 0 || fsync(number_) != 0) return failure();
    return {};
  }

  [[nodiscard]] int number() const { return number_; }

 private:
  [[nodiscard]] tl::unexpected<Error> failure() const {
    return failed("{}: {}", path_.string(), last_error());
  }

  fs::path path_;
  int number_;
};

/// A new file's name is durable only once its folder is synced.
Result<> sync_folder_of(const fs::path& file) {
  return Descriptor(fs::absolute(file).parent_path(), O_RDONLY).sync();
}

class DiskLogFile final : public LogFile {
 public:
  explicit DiskLogFile(fs::path path) : path_(std::move(path)) {}

  Result<std::string> read() override {
    const bool absent = access(path_.c_str(), F_OK) != 0 && errno == ENOENT;
    return absent ? "" : read_file(path_);
  }
  Result<> write_at(std::size_t offset, std::string_view bytes) override {
    return Descriptor(path_, O_WRONLY | O_CREAT).write_at(offset, bytes);
  }
  Result<> sync() override {
    FLOTILLA_TRY(Descriptor(path_, O_WRONLY).sync());
    if (!name_synced_) FLOTILLA_TRY(sync_folder_of(path_));
    name_synced_ = true;
    return {};
  }

 private:
  fs::path path_;
  bool name_synced_ = false;
};

}  // namespace

Result<std::string> read_file(const fs::path& file) {
  if (std::error_code unknown; fs::is_directory(file, unknown))
    return invalid("{}: is a folder, not a file", file.string());
  const Descriptor descriptor(file, O_RDONLY);
  if (descriptor.number() < 0) return invalid("{}: {}", file.string(), last_error());
  return descriptor.read_all();
}

Result<> replace_file_by(const fs::path& file,
                         const std::function<Result<>(const fs::path&)>& write) {
  // Each writer has a draft of its own, whichever process, thread or container it is in.
  const fs::path draft =
      fmt::format("{}.{:08x}.part", fs::absolute(file).string(), std::random_device()());
  Result<> written = write(draft).and_then([&] { return Descriptor(draft, O_RDONLY).sync(); });
  if (written && rename(draft.c_str(), file.c_str()) != 0)
    written = failed("{}: {}", file.string(), last_error());
  if (written) return sync_folder_of(file);
  unlink(draft.c_str());
  return written;
}

Result<> replace_file(const fs::path& file, std::string_view bytes, fs::perms permissions) {
  return replace_file_by(file, [&](const fs::path& draft) {
    return Descriptor(draft, O_WRONLY | O_CREAT | O_EXCL, static_cast<mode_t>(permissions))
        .write_at(0, bytes);
  });
}

std::shared_ptr<LogFile> open_log_file(const fs::path& file) {
  return std::make_shared<DiskLogFile>(file);
}

Result<std::shared_ptr<void>> lock_folder(const fs::path& folder) {
  std::error_code error;
  const bool made = fs::create_directories(folder, error);
  if (error) return invalid("cannot make the folder {}: {}", folder.string(), error.message());
  if (made) FLOTILLA_TRY(sync_folder_of(fs::canonical(folder)));
  auto descriptor = std::make_shared<Descriptor>(folder, O_RDONLY | O_DIRECTORY);
  if (descriptor->number() < 0 || access(folder.c_str(), W_OK) != 0) {
    return invalid("cannot write in {}: {}", folder.string(), last_error());
  }
  if (flock(descriptor->number(), LOCK_EX | LOCK_NB) != 0) {
    return invalid("{} is in use by another Flotilla process", folder.string());
  }
  return descriptor;
}

std::string safe_file_name(std::string name) {
  constexpr std::string_view kUnsafe = R"(/\:*?"<>|,;)";
  constexpr std::string_view kUnsafeFirst = ".=+-@ ";
  for (char& letter : name) {
    if (std::iscntrl(static_cast<unsigned char>(letter)) != 0 ||
        kUnsafe.find(letter) != kUnsafe.npos)
      letter = '_';
  }
  if (!name.empty() && kUnsafeFirst.find(name[0]) != kUnsafeFirst.npos) name[0] = '_';
  return name;
}

}  // namespace flotilla
