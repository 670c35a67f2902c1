#include "tests/support/process.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>

namespace flotilla::test {

Process::Process(std::vector<std::string> command) {
  std::vector<char*> argv(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::string log = dir_ / "output";
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const int error = posix_spawnp(&pid_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
  signal(SIGKILL);
  wait();
}

void Process::signal(int number) const {
  if (!status_) kill(pid_, number);
}

std::optional<int> Process::wait(double timeout_s) {
  eventually(
      [this] {
        if (int raw = 0; !status_ && waitpid(pid_, &raw, WNOHANG) == pid_) {
          status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
        }
        return status_.has_value();
      },
      timeout_s);
  return status_;
}

std::string Process::output() const { return contents(dir_ / "output"); }

Outcome run(std::vector<std::string> command) {
  Process process(std::move(command));
  const int status = process.wait().value_or(-1);
  return {status, process.output()};
}

Outcome run_flotilla(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), program("flotilla"));
  return run(std::move(arguments));
}

bool eventually(const std::function<bool()>& condition, double timeout_s) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout_s);
  while (!condition()) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

int free_port() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  const int on = 1;
  const bool found = setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                     bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0 &&
                     listen(probe, 1) == 0 && connect(client, generic, size) == 0 &&
                     close(accept(probe, nullptr, nullptr)) == 0;
  close(client);
  close(probe);
  if (!found) throw std::runtime_error("no free loopback port");
  return ntohs(address.sin_port);
}

}  // namespace flotilla::test
