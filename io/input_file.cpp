#include "io/input_file.hpp"

#include <archive.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/error.hpp"
#include "io/host_memory.hpp"

namespace krylite::io {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 18;

Error unreadable(std::string_view name, int error_number) {
    const Fault fault = error_number == ENOMEM ? Fault::machine : Fault::bad_input;
    return {fault, fmt::format("{}: cannot read it: {}", name, std::generic_category().message(error_number))};
}

Error damaged(std::string_view name, archive* stream) {
    const char* cause = archive_error_string(stream);
    return bad_input("{}: the file is damaged or cut short: {}", name, cause != nullptr ? cause : "cannot unpack it");
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : name_(path.string()) {
    std::FILE* opened = std::fopen(path.c_str(), "rbe");
    if (opened == nullptr) throw unreadable(name_, errno);
    file_.reset(opened, [](std::FILE* file) { static_cast<void>(std::fclose(file)); });
    struct stat status{};
    if (fstat(fileno(opened), &status) != 0) throw unreadable(name_, errno);
    if (S_ISDIR(status.st_mode)) throw unreadable(name_, EISDIR);

    stream_.reset(archive_read_new(), archive_read_free);
    for (const auto enable :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_format_raw, archive_read_support_format_empty}) {
        enable(stream_.get());
    }
    if (archive_read_open_fd(stream_.get(), fileno(opened), block_bytes) != ARCHIVE_OK) {
        throw damaged(name_, stream_.get());
    }
    archive_entry* entry = nullptr;
    const int found = archive_read_next_header(stream_.get(), &entry);
    if (found < ARCHIVE_OK) throw damaged(name_, stream_.get());

    const auto size = static_cast<std::size_t>(status.st_size);
    if (found == ARCHIVE_EOF) {
        stream_.reset();
    } else if (archive_filter_code(stream_.get(), 0) == ARCHIVE_FILTER_NONE && S_ISREG(status.st_mode) && size > 0) {
        stream_.reset();
        void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(opened), 0);
        if (start == MAP_FAILED) throw unreadable(name_, errno);
        mapping_.reset(static_cast<char*>(start), [size](char* mapped) { munmap(mapped, size); });
        ahead_ = {mapping_.get(), size};
    }
}

std::string_view InputFile::peek(std::size_t count) {
    if (stream_ && ahead_.size() < count) unpack_until(count);
    return ahead_.substr(0, count);
}

void InputFile::unpack_until(std::size_t count) {
    buffer_.erase(0, buffer_.size() - ahead_.size());
    while (stream_ && buffer_.size() < count) {
        const std::size_t filled = buffer_.size();
        require_memory(3 * static_cast<double>(filled), "unpacking " + name_);  // a growing buffer is copied
        buffer_.resize(filled + block_bytes);
        const la_ssize_t got = archive_read_data(stream_.get(), &buffer_[filled], block_bytes);
        if (got < 0) throw damaged(name_, stream_.get());
        buffer_.resize(filled + static_cast<std::size_t>(got));
        if (got == 0) stream_.reset();
    }
    ahead_ = buffer_;
}

void InputFile::skip(std::size_t count) {
    if (mapping_ && count >= block_bytes) {
        const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
        const auto position = static_cast<std::size_t>(ahead_.data() - mapping_.get());
        madvise(mapping_.get() + position / page * page, count, MADV_DONTNEED);
    }
    ahead_.remove_prefix(count);
}

std::optional<std::size_t> InputFile::bytes_left() const {
    if (stream_) return std::nullopt;
    return ahead_.size();
}

}  // namespace krylite::io
