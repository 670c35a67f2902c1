#include "drivers/zmq/keys.hpp"

#include <zmq.h>

#include <array>
#include <functional>
#include <sstream>
#include <vector>

#include "drivers/storage/files.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::size_t kZ85Length = 40;

/// Blank lines and those that start with '#' are skipped.
Result<> for_each_line(const fs::path& file, const std::function<Result<>(const Words&)>& read) {
  std::istringstream text(FLOTILLA_TRY(read_file(file)));
  std::string line;
  for (int number = 1; std::getline(text, line); ++number) {
    std::istringstream stream(line);
    const Words words(std::istream_iterator<std::string>(stream), {});
    if (words.empty() || words[0].starts_with('#')) continue;
    FLOTILLA_TRY(in_context(fmt::format("{}:{}", file.string(), number), read(words)));
  }
  return {};
}

bool is_key(const std::string& text) {
  std::array<std::uint8_t, 32> bytes{};
  return text.size() == kZ85Length && zmq_z85_decode(bytes.data(), text.c_str()) != nullptr;
}

/// A boat's key speaks for `NAME-...`, so "north" and "north-east" would share boats.
Result<> check_distinct(const std::string& name, const AllowList& list) {
  for (const auto& [key, other] : list) {
    if ((name + "-").starts_with(other.key + "-") || other.key.starts_with(name + "-")) {
      return invalid("the key name '{}' clashes with '{}'", name, other.key);
    }
  }
  return {};
}

}  // namespace

Result<KeyFile> read_key_file(const fs::path& file) {
  std::map<std::string, std::string> fields;
  FLOTILLA_TRY(for_each_line(file, [&](const Words& words) -> Result<> {
    if (words.size() != 2) return invalid("not a key file from `flotilla keygen`");
    fields[words[0]] = words[1];
    return {};
  }));
  KeyFile key{fields["name"], fields["public"], fields["secret"], fields["server"]};
  if (!is_key(key.public_key) || !is_key(key.secret_key) || !is_key(key.server_key)) {
    return invalid("{}: its public, secret or server key is missing or damaged", file.string());
  }
  return key;
}

fs::path KeyFolder::key_file(const std::string& name) const { return folder_ / (name + ".key"); }

Result<KeyFile> KeyFolder::server_key() const { return read_key_file(key_file(kCoordinator)); }

Result<AllowList> KeyFolder::allow_list() const {
  AllowList list;
  FLOTILLA_TRY(for_each_line(allow_list_file(), [&](const Words& words) -> Result<> {
    if (words.size() != 3 || (words[0] != "boat" && words[0] != "operator") || !is_key(words[2])) {
      return invalid("expected 'boat NAME KEY' or 'operator NAME KEY'");
    }
    FLOTILLA_TRY(check_distinct(words[1], list));
    list[words[2]] = {.role = words[0] == "boat" ? Sender::Role::kBoat : Sender::Role::kOperator,
                      .key = words[1]};
    return {};
  }));
  return list;
}

Result<> KeyFolder::prepare() const {
  if (!fs::exists(key_file(kCoordinator))) FLOTILLA_TRY(make_key(kCoordinator, ""));
  return fs::exists(allow_list_file()) ? Result<>{} : write({});
}

Result<> KeyFolder::add(const std::string& name, Sender::Role role) const {
  FLOTILLA_TRY(validate_boat_name(name));
  if (name != safe_file_name(name) || name.find(' ') != std::string::npos) {
    return invalid("the key name '{}' must be one word that can name a file", name);
  }
  if (fs::exists(key_file(name))) return invalid("{} is already there", key_file(name).string());
  AllowList list = FLOTILLA_TRY(allow_list());
  FLOTILLA_TRY(check_distinct(name, list));
  const std::string server = FLOTILLA_TRY(server_key()).public_key;
  list[FLOTILLA_TRY(make_key(name, server))] = {.role = role, .key = name};
  return write(list);
}

Result<> KeyFolder::revoke(const std::string& name) const {
  AllowList list = FLOTILLA_TRY(allow_list());
  if (std::erase_if(list, [&](const auto& listed) { return listed.second.key == name; }) == 0) {
    return invalid("{} lists no key named '{}'", allow_list_file().string(), name);
  }
  return write(list);
}

Result<std::string> KeyFolder::make_key(const std::string& name,
                                        const std::string& server_key) const {
  std::array<char, kZ85Length + 1> public_key{};
  std::array<char, kZ85Length + 1> secret_key{};
  if (zmq_curve_keypair(public_key.data(), secret_key.data()) != 0)
    return failed("this ZeroMQ has no CURVE");
  const std::string text = fmt::format(
      "# A Flotilla key. Keep it secret.\nname {}\npublic {}\nsecret {}\nserver {}\n", name,
      public_key.data(), secret_key.data(), server_key.empty() ? public_key.data() : server_key);
  FLOTILLA_TRY(replace_file(key_file(name), text, fs::perms::owner_read | fs::perms::owner_write));
  return public_key.data();
}

Result<> KeyFolder::write(const AllowList& list) const {
  std::string text = "# Who may connect. Removing a line shuts that key out within a second.\n";
  for (const auto& [key, sender] : list) {
    text += fmt::format("{} {} {}\n", sender.role == Sender::Role::kBoat ? "boat" : "operator",
                        sender.key, key);
  }
  return replace_file(allow_list_file(), text);
}

}  // namespace flotilla
