#include "bindings/cli/cli.h"

int main(int argc, char** argv) { return gridcade::cli::Run({argv + 1, argv + argc}); }
