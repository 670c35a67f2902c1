#include "app/command.hpp"

int main(int argc, char** argv) {
  return flotilla::run_program(
      "flotilla", "Maps a lake's water quality with a fleet of autonomous boats.", argc, argv);
}
