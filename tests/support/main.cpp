#define CATCH_CONFIG_RUNNER
#include "support/catch.h"

// NOLINTNEXTLINE(bugprone-exception-escape): a failure to start should end the run.
int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
