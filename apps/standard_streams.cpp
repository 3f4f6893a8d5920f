#include "apps/standard_streams.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "core/error.hpp"
#include "io/output_file.hpp"

namespace krylite::app {
namespace {

/// A terminal or /dev/null keeps nothing that could be spoilt.
bool is_taken(int descriptor, const std::vector<std::string>& outputs) {
    struct stat stream{};
    if (fstat(descriptor, &stream) != 0 || S_ISCHR(stream.st_mode)) return false;
    return std::ranges::any_of(outputs, [&](const std::string& path) {
        struct stat file{};
        return stat(path.c_str(), &file) == 0 && file.st_dev == stream.st_dev && file.st_ino == stream.st_ino;
    });
}

int open_null(int mode) {
    const int descriptor = open("/dev/null", mode);
    if (descriptor < 0) throw machine_failure("cannot open /dev/null");
    return descriptor;
}

}  // namespace

void reserve_standard_streams() {
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        // `open` takes the lowest free descriptor, which is this one.
        if (fcntl(descriptor, F_GETFD) < 0) open_null(descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

void tell(const std::string& message) { static_cast<void>(std::fputs(message.c_str(), stderr)); }

bool takes_standard_output(const std::vector<std::string>& outputs) { return is_taken(STDOUT_FILENO, outputs); }

void check_room_for_json(const std::vector<std::string>& outputs) {
    for (const std::string& path : outputs) {
        if (!takes_standard_output({path})) continue;
        throw bad_input("{}: --json also writes to standard output; send one of them elsewhere", path);
    }
}

void print_elsewhere(const std::vector<std::string>& outputs) {
    const bool has_room = io::is_open_for_writing(STDERR_FILENO) && !is_taken(STDERR_FILENO, outputs);
    dup2(has_room ? STDERR_FILENO : open_null(O_WRONLY), STDOUT_FILENO);
}

}  // namespace krylite::app
