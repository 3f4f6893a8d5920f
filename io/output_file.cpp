#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "core/error.hpp"

namespace krylite::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* open_files = "/proc/self/fd";  // through which a file with no name can be given one

/// /dev/stdout may lead to a regular file, which must not be replaced under the shell that opened it.
bool is_stream(const fs::path& path) {
    std::error_code ignored;
    return fs::is_other(path, ignored) || path == "/dev/stdout" || path == "/dev/stderr";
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

void check_writable(const fs::path& path) {
    if (access(path.c_str(), W_OK) != 0 && errno != ENOENT)
        throw bad_path(path, std::generic_category().message(errno));
    if (is_stream(path)) return;
    const fs::path target = target_of(path);
    const fs::path folder = target.parent_path();
    if (fs::is_directory(target) || !target.has_filename()) throw bad_path(path, "it names a folder");
    if (!fs::is_directory(folder)) throw bad_path(path, "there is no folder " + folder.string());
    if (access(folder.c_str(), W_OK | X_OK) != 0) throw bad_path(path, std::generic_category().message(errno));
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
    check_writable(path_);
    if (is_stream(path_)) {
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
        if (written < 0 && errno != EINTR) fail();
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
