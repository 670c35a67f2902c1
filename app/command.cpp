#include "app/command.hpp"

#include <google/protobuf/stubs/logging.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>

#include "app/shell/log.hpp"
#include "app/shell/plugins.hpp"

namespace flotilla {
namespace {

Result<double> checked(const Arguments& arguments, const std::string& flag, OptionSpec::Type type,
                       double min, double max) {
  return in_context(flag,
                    parse_bounded({.type = type, .min = min, .max = max}, arguments.text(flag)));
}

void declare(const Command& command, CLI::App& program) {
  CLI::App* parser = program.add_subcommand(command.name, command.summary);
  parser->footer("Examples:\n" + command.examples);
  for (const Flag& flag : command.flags) {
    const bool positional = !flag.name.starts_with('-');
    const std::string value = positional ? "" : flag.value + (flag.repeats ? " (repeats)" : "");
    CLI::Option* option = flag.value.empty() ? parser->add_flag(flag.name)
                                             : parser->add_option(flag.name)->type_name(value);
    option->description(flag.help)->required(flag.required);
    if (flag.repeats) option->take_all();
    if (flag.repeats && positional) option->expected(-1);
  }
}

/// CLI11 names a flag that it does not know, but offers none in its place.
Result<> check_flags_known(const CLI::App& program) {
  for (const CLI::App* parser : program.get_subcommands()) {
    std::vector<std::string> known;
    for (const Flag& flag : CommandRegistry::all().at(parser->get_name()).flags) {
      if (flag.name.starts_with('-')) known.push_back(flag.name);
    }
    for (const std::string& word : parser->remaining()) {
      if (word.starts_with("--") && word != "--")
        return unknown_name("flag", word.substr(0, word.find('=')), known);
    }
  }
  return {};
}

Result<> run_chosen(const CLI::App& parser) {
  const Command& command = CommandRegistry::all().at(parser.get_name());
  Arguments arguments;
  for (const Flag& flag : command.flags) {
    const CLI::Option* option = parser.get_option(flag.name);
    if (option->count() > 0) arguments.given[flag.name] = option->results();
  }
  try {
    return command.run(arguments);
  } catch (const std::exception& error) {
    return failed("{}", error.what());
  }
}

}  // namespace

Result<double> Arguments::number(const std::string& flag, double otherwise, double min,
                                 double max) const {
  return has(flag) ? checked(*this, flag, OptionSpec::Type::kNumber, min, max) : otherwise;
}

Result<int> Arguments::integer(const std::string& flag, int otherwise, int min, int max) const {
  if (!has(flag)) return otherwise;
  return static_cast<int>(FLOTILLA_TRY(checked(*this, flag, OptionSpec::Type::kInteger, min, max)));
}

int run_program(const std::string& name, const std::string& summary, int argc,
                const char* const* argv) {
  constexpr int kWrongUsage = 2;
  setvbuf(stdout, nullptr, _IOLBF, 0);
  configure_logging();
  std::signal(SIGPIPE, SIG_IGN);
  google::protobuf::SetLogHandler(nullptr);  // A stranger's bad packets must not fill the log.

  const auto complain = [&](const Error& error) {
    fmt::print(stderr, "{}: {}\n", name, error.message);
    return error.kind == Error::Kind::kInvalid ? kWrongUsage : 1;
  };
  if (const Result<> loaded = load_plugins(); !loaded) return complain(loaded.error());
  if (argc > 1 && argv[1][0] != '-') {
    if (const auto named = CommandRegistry::find("command", argv[1]); !named)
      return complain(named.error());
  }

  CLI::App program(summary, name);
  program.set_version_flag("--version", name + " " FLOTILLA_VERSION);
  program.require_subcommand(0, 1);
  for (const auto& named : CommandRegistry::all()) declare(named.second, program);
  program.footer(fmt::format("`{} SUBCOMMAND --help` gives its flags, with examples.", name));
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (const Result<> known = check_flags_known(program); !known) return complain(known.error());
    if (error.get_exit_code() == 0) return program.exit(error);
    return complain(invalid("{}; --help lists the flags", error.what()).value());
  }
  if (program.get_subcommands().empty()) {
    fmt::print(stderr, "{}", program.help());
    return kWrongUsage;
  }
  const Result<> outcome = run_chosen(*program.get_subcommands().front());
  return outcome ? 0 : complain(outcome.error());
}

}  // namespace flotilla
