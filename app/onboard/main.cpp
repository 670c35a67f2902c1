#include <vector>

#include "app/command.hpp"

int main(int argc, char** argv) {
  std::vector<const char*> words(argv, argv + argc);
  if (argc > 1 && argv[1][0] != '-' && !flotilla::CommandRegistry::all().contains(argv[1]))
    words.insert(words.begin() + 1, "run");
  return flotilla::run_program("flotilla-boat", "Runs a real boat in a Flotilla mission.",
                               static_cast<int>(words.size()), words.data());
}
