#include "drivers/outside_planner/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

namespace flotilla {
namespace {

/// Runs its argument, beside a watcher that kills the whole group once the input has ended.
constexpr const char* kWatchedShell =
    R"(exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec /bin/sh -c "$0" 3<&-)";

/// It is left unreaped, so that its number cannot pass to another process before we kill the group.
siginfo_t peek_at(pid_t child) {
  siginfo_t info{};
  waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT);
  return info;
}

}  // namespace

Result<std::unique_ptr<ChildProcess>> ChildProcess::start(std::string command,
                                                          std::vector<std::string> variables) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return failed("cannot make a pipe: {}", std::strerror(errno));
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none_blocked;
  sigemptyset(&none_blocked);
  posix_spawnattr_setsigmask(&attributes, &none_blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::vector<std::string> words{"/bin/sh", "-c", kWatchedShell, std::move(command)};
  std::vector<char*> environment;
  for (char** variable = environ; *variable != nullptr; ++variable)
    environment.push_back(*variable);
  for (std::string& variable : variables) environment.push_back(variable.data());
  environment.push_back(nullptr);
  char* const arguments[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(),
                             nullptr};
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, arguments[0], &files, &attributes, arguments, environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[0]);
  if (error == 0) return std::make_unique<ChildProcess>(pid, ends[1]);
  close(ends[1]);
  return failed("cannot start a process: {}", std::strerror(error));
}

ChildProcess::~ChildProcess() {
  close(input_);
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void ChildProcess::signal(int number) const { kill(-pid_, number); }

bool ChildProcess::has_succeeded() const {
  const siginfo_t info = peek_at(pid_);
  return info.si_pid != 0 && info.si_code == CLD_EXITED && info.si_status == 0;
}

std::optional<std::string> ChildProcess::ending() const {
  const siginfo_t info = peek_at(pid_);
  if (info.si_pid == 0) return std::nullopt;
  if (info.si_code == CLD_EXITED) return fmt::format("exited with status {}", info.si_status);
  return fmt::format("was killed by signal {}", info.si_status);
}

}  // namespace flotilla
