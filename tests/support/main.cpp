#define CATCH_CONFIG_RUNNER
#include "tests/support/catch.hpp"

#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#endif

#include <cstdio>

#include "krylite/context.hpp"

int main(int argc, char** argv) {
    if (krylite::test::device() != "cpu" && krylite::Context::gpu_count() == 0) {
        std::puts("skipped: there is no GPU");
        return 77;
    }
    return Catch::Session().run(argc, argv);
}
