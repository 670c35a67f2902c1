#include "app/command.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/zmq/keys.hpp"

namespace flotilla {
namespace {

Result<> keygen(const Arguments& arguments) {
  const std::string folder = arguments.text("--out", "keys");
  const KeyFolder keys(folder);
  const auto lock = FLOTILLA_TRY(lock_folder(folder));
  FLOTILLA_TRY(keys.prepare());
  for (const auto& [flag, role] :
       {std::pair{"--boat", Sender::Role::kBoat}, {"--operator", Sender::Role::kOperator}}) {
    for (const std::string& name : arguments.list(flag)) {
      FLOTILLA_TRY(keys.add(name, role));
      fmt::print("Made {}. Move it to its machine, and pass it with --key.\n",
                 keys.key_file(name).string());
    }
  }
  for (const std::string& name : arguments.list("--revoke")) {
    FLOTILLA_TRY(keys.revoke(name));
    fmt::print("Revoked '{}'.\n", name);
  }
  fmt::print("{} lists {} keys. Serve with --keys {}\n", keys.allow_list_file().string(),
             FLOTILLA_TRY(keys.allow_list()).size(), folder);
  return {};
}

const CommandRegistry::Add kKeygen(
    {.name = "keygen",
     .summary = "Make or revoke the keys for a fleet across machines",
     .flags = {{"--out", "DIR", "The coordinator's key folder (default: keys)"},
               {.name = "--boat",
                .value = "NAME",
                .help = "A key for boats named NAME or NAME-...",
                .repeats = true},
               {.name = "--operator",
                .value = "NAME",
                .help = "A key for `flotilla ctl`",
                .repeats = true},
               {.name = "--revoke",
                .value = "NAME",
                .help = "Shut a key out, even mid-mission",
                .repeats = true}},
     .examples = "  flotilla keygen --out keys --boat north --boat south --operator desk\n"
                 "  flotilla keygen --out keys --revoke south",
     .run = keygen});

}  // namespace
}  // namespace flotilla
