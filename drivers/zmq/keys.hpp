#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/result.hpp"
#include "core/transport.hpp"

namespace flotilla {

/// One party's CURVE keys, in Z85.
struct KeyFile {
  std::string name;
  std::string public_key;
  std::string secret_key;
  std::string server_key;  ///< The coordinator's public key.
};

Result<KeyFile> read_key_file(const std::filesystem::path& file);

/// By public key. The connection is left empty.
using AllowList = std::map<std::string, Sender>;

/// The coordinator's key, the allow-list, and the keys that were made for others.
class KeyFolder {
 public:
  explicit KeyFolder(std::filesystem::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] std::filesystem::path key_file(const std::string& name) const;
  [[nodiscard]] std::filesystem::path allow_list_file() const { return folder_ / "allowed.txt"; }

  [[nodiscard]] Result<KeyFile> server_key() const;
  [[nodiscard]] Result<AllowList> allow_list() const;

  /// Makes the coordinator's key and an empty list, unless they are there.
  [[nodiscard]] Result<> prepare() const;
  /// Makes a key and lists it. It never writes over one.
  [[nodiscard]] Result<> add(const std::string& name, Sender::Role role) const;
  [[nodiscard]] Result<> revoke(const std::string& name) const;

 private:
  [[nodiscard]] Result<std::string> make_key(const std::string& name,
                                             const std::string& server_key) const;
  [[nodiscard]] Result<> write(const AllowList& list) const;

  std::filesystem::path folder_;
};

}  // namespace flotilla
