#include "io/output_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <optional>
#include <random>
#include <system_error>

#include "core/error.hpp"

namespace krylite::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* open_files = "/proc/self/fd";  // through which a file with no name can be given one

/// The descriptor that /dev/stdout, /dev/fd/3 or a link to one stands for. It may lead to a regular file, which must
/// be neither replaced nor opened anew under the shell that opened it.
std::optional<int> descriptor_named(const fs::path& path) {
    constexpr int most_links = 40;
    std::error_code error;
    fs::path link = fs::absolute(path, error);
    for (int followed = 0; followed < most_links && !error; ++followed) {
        if (fs::equivalent(link.parent_path(), open_files, error)) {
            const std::string number = link.filename().string();
            int descriptor = -1;
            std::from_chars(number.data(), number.data() + number.size(), descriptor);
            return descriptor;
        }
        link = link.parent_path() / fs::read_symlink(link, error);
    }
    return std::nullopt;
}

bool is_device_or_pipe(const fs::path& path) {
    std::error_code ignored;
    return fs::is_other(path, ignored);
}

Error bad_path(const fs::path& path, std::string_view cause) {
    return bad_input("{}: cannot write it: {}", path.string(), cause);
}

fs::path target_of(const fs::path& path) {
    std::error_code error;
    fs::path target = fs::weakly_canonical(fs::absolute(path), error);
    if (error) throw bad_path(path, error.message());
    return target;
}

}  // namespace

bool is_open_for_writing(int descriptor) {
    const int flags = fcntl(descriptor, F_GETFL);
    return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

void check_writable(const fs::path& path) {
    if (const std::optional<int> descriptor = descriptor_named(path)) {
        if (!is_open_for_writing(*descriptor)) throw bad_path(path, "it is closed, or open only for reading");
        return;
    }
    if (access(path.c_str(), W_OK) != 0 && errno != ENOENT)
        throw bad_path(path, std::generic_category().message(errno));
    if (is_device_or_pipe(path)) return;
    const fs::path target = target_of(path);
    const fs::path folder = target.parent_path();
    if (fs::is_directory(target) || !target.has_filename()) throw bad_path(path, "it names a folder");
    if (!fs::is_directory(folder)) throw bad_path(path, "there is no folder " + folder.string());
    if (access(folder.c_str(), W_OK | X_OK) != 0) throw bad_path(path, std::generic_category().message(errno));
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
    check_writable(path_);
    if (const std::optional<int> shared = descriptor_named(path_)) {
        descriptor_ = fcntl(*shared, F_DUPFD_CLOEXEC, 0);
    } else if (is_device_or_pipe(path_)) {
        descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
        target_ = target_of(path_);
        draft_ = target_.parent_path() / fmt::format(".krylite-{}-{:08x}", getpid(), std::random_device{}());
        if (access(open_files, X_OK) == 0) {
            descriptor_ = open(target_.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
        }
        is_unnamed_ = descriptor_ >= 0;
        if (!is_unnamed_) descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (descriptor_ < 0) fail();
    struct stat earlier{};
    if (!draft_.empty() && stat(target_.c_str(), &earlier) == 0) fchmod(descriptor_, earlier.st_mode & 0777);
}

OutputFile::~OutputFile() {
    close(descriptor_);
    if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written < 0 && errno == EAGAIN) {  // whoever shares the descriptor has made it non-blocking
            pollfd room{descriptor_, POLLOUT, 0};
            poll(&room, 1, -1);
        } else if (written < 0 && errno != EINTR) {
            fail();
        }
        if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
}

void OutputFile::commit() {
    if (draft_.empty()) return;
    // Some file systems report a full disk only when the data reaches it.
    if (fdatasync(descriptor_) != 0) fail();
    const std::string unnamed = fmt::format("{}/{}", open_files, descriptor_);
    if (is_unnamed_ && linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    if (rename(draft_.c_str(), target_.c_str()) != 0) fail();
    draft_.clear();
}

void OutputFile::fail() const {
    const std::string cause = std::generic_category().message(errno);
    throw machine_failure("{}: cannot write it: {}", path_.string(), cause);
}

}  // namespace krylite::io
