#include "bindings/cli/cli.h"
#include "envs/base/platform_system.h"

int main(int argc, char** argv) {
  return gridcade::cli::Run(gridcade::ArgumentsOfProgram(argc, argv));
}
