#include "io/input_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <exception>
#include <system_error>

#include "core/error.hpp"
#include "core/host_arrays.hpp"
#include "core/text.hpp"
#include "io/gzip_stream.hpp"
#include "io/libarchive.hpp"

namespace krylite::io {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 18;

Error unreadable(std::string_view name, int error_number) {
    const Fault fault = error_number == ENOMEM ? Fault::machine : Fault::bad_input;
    return {fault, fmt::format("{}: cannot read it: {}", name, std::generic_category().message(error_number))};
}

std::shared_ptr<archive> new_stream() {
    const Libarchive& library = libarchive();
    std::shared_ptr<archive> stream(library.read_new(), library.read_free);
    for (const auto enable :
         {library.read_support_filter_bzip2, library.read_support_filter_xz, library.read_support_filter_zstd,
          library.read_support_format_tar, library.read_support_format_zip, library.read_support_format_raw,
          library.read_support_format_empty}) {
        enable(stream.get());
    }
    return stream;
}

/// Whether the bytes can be told from their start to be nothing that libarchive unpacks, which then need not be loaded.
/// libarchive must not see gzip data either, in whose last bytes it may find the directory of a zip archive.
bool is_text_or_gzip(std::string_view bytes) {
    if (bytes.starts_with(GzipStream::magic)) return true;
    constexpr std::size_t tar_header_bytes = 512;
    const bool is_bzip2_or_zstd = bytes.starts_with("BZh") || bytes.starts_with("\x28\xB5\x2F\xFD");
    // The headers of tar, zip and xz all hold a zero byte.
    return !bytes.empty() && !is_bzip2_or_zstd &&
           bytes.substr(0, tar_header_bytes).find('\0') == std::string_view::npos;
}

}  // namespace

Error damaged(std::string_view name, std::string_view cause) {
    return bad_input("{}: the file is damaged or cut short: {}", name, cause);
}

struct InputFile::Gunzipped {
    explicit Gunzipped(InputFile packed) : gzip(std::move(packed)) {}

    GzipStream gzip;
    std::exception_ptr failure;  ///< of a read that libarchive asked for
};

InputFile::InputFile(const std::filesystem::path& path) : file_name_(path.string()) {
    std::FILE* opened = std::fopen(path.c_str(), "rbe");
    if (opened == nullptr) throw unreadable(name_, errno);
    file_.reset(opened, [](std::FILE* file) { static_cast<void>(std::fclose(file)); });
    struct stat status{};
    if (fstat(fileno(opened), &status) != 0) throw unreadable(name_, errno);
    if (S_ISDIR(status.st_mode)) throw unreadable(name_, EISDIR);

    const auto size = static_cast<std::size_t>(status.st_size);
    if (S_ISREG(status.st_mode) && size > 0) {
        void* first = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(opened), 0);
        if (first == MAP_FAILED) throw unreadable(name_, errno);
        mapping_.reset(static_cast<char*>(first), [size](char* mapped) { munmap(mapped, size); });
    }
    const std::string_view bytes(mapping_.get(), mapping_ ? size : 0);
    bool is_plain = is_text_or_gzip(bytes);
    if (!is_plain) {
        stream_ = new_stream();
        is_plain = start(libarchive().read_open_fd(stream_.get(), fileno(opened), block_bytes));
    }
    if (is_plain && mapping_) {
        ahead_ = bytes;
        unpacking_ = false;
    } else {
        mapping_.reset();
    }
    gunzip();
}

InputFile::InputFile(std::string name, std::string_view bytes) : file_name_(std::move(name)) {
    bool is_plain = is_text_or_gzip(bytes);
    if (!is_plain) {
        stream_ = new_stream();
        is_plain = start(libarchive().read_open_memory(stream_.get(), bytes.data(), bytes.size()));
    }
    if (is_plain) {
        ahead_ = bytes;
        unpacking_ = false;
    }
    gunzip();
}

InputFile::InputFile(std::shared_ptr<Gunzipped> source)
    : file_name_(source->gzip.name()), gunzipped_(std::move(source)), stream_(new_stream()) {
    const auto read = [](archive*, void* self, const void** bytes) -> la_ssize_t {
        Gunzipped& gunzipped = *static_cast<Gunzipped*>(self);
        try {
            const std::string_view block = gunzipped.gzip.next();
            *bytes = block.data();
            return std::ssize(block);
        } catch (...) {
            gunzipped.failure = std::current_exception();
            return -1;
        }
    };
    start(libarchive().read_open(stream_.get(), gunzipped_.get(), nullptr, read, nullptr));
}

void InputFile::gunzip() {
    constexpr int most_layers = 4;  // a download may be packed twice, and a crafted file without end
    for (int layer = 0; layer < most_layers; ++layer) {
        if (!member_.empty() || peek(GzipStream::magic.size()) != GzipStream::magic) return;
        *this = InputFile(std::make_shared<Gunzipped>(std::move(*this)));
    }
}

void InputFile::check_gzip_to_end() {
    if (!gunzipped_) return;
    if (gunzipped_->failure) fail();
    while (!gunzipped_->gzip.next().empty()) {
    }
}

void InputFile::fail() const {
    if (gunzipped_ && gunzipped_->failure) std::rethrow_exception(gunzipped_->failure);
    const char* cause = libarchive().error_string(stream_.get());
    throw damaged(name_, cause != nullptr ? cause : "cannot unpack it");
}

bool InputFile::start(int open_status) {
    if (open_status != ARCHIVE_OK) fail();
    next_member();
    return libarchive().format(stream_.get()) == ARCHIVE_FORMAT_RAW &&
           libarchive().filter_code(stream_.get(), 0) == ARCHIVE_FILTER_NONE;
}

void InputFile::next_member() {
    name_ = file_name_;
    member_.clear();
    buffer_.clear();
    ahead_ = {};
    archive_entry* entry = nullptr;
    do {
        const int found = libarchive().read_next_header(stream_.get(), &entry);
        unpacking_ = found != ARCHIVE_EOF;
        if (!unpacking_) return check_gzip_to_end();
        // A warning is about a name that the locale cannot spell.
        if (found != ARCHIVE_OK && found != ARCHIVE_WARN) fail();
    } while (libarchive().entry_filetype(entry) != AE_IFREG);
    if (libarchive().format(stream_.get()) == ARCHIVE_FORMAT_RAW) return;
    const char* path = libarchive().entry_pathname(entry);
    member_ = path != nullptr && *path != 0 ? path : "unnamed";
    name_ = fmt::format("{}({})", file_name_, printable(member_.string()));
}

std::string_view InputFile::peek(std::size_t count) {
    if (unpacking_ && ahead_.size() < count) unpack_until(count);
    return ahead_.substr(0, count);
}

void InputFile::unpack_until(std::size_t count) {
    buffer_.erase(0, buffer_.size() - ahead_.size());
    while (unpacking_ && buffer_.size() < count) {
        const std::size_t filled = buffer_.size();
        if (filled + block_bytes > buffer_.capacity()) {
            require_memory(2 * static_cast<double>(filled), "unpacking " + name_);
        }
        buffer_.resize(filled + block_bytes);
        const la_ssize_t got = libarchive().read_data(stream_.get(), &buffer_[filled], block_bytes);
        if (got < 0) fail();
        buffer_.resize(filled + static_cast<std::size_t>(got));
        unpacking_ = got > 0;
    }
    if (!unpacking_ && member_.empty()) check_gzip_to_end();
    ahead_ = buffer_;
}

void InputFile::skip(std::size_t count) {
    ahead_.remove_prefix(count);
    if (!mapping_) return;
    const std::size_t passed = static_cast<std::size_t>(ahead_.data() - mapping_.get()) / block_bytes * block_bytes;
    if (passed > released_) madvise(mapping_.get() + released_, passed - released_, MADV_DONTNEED);
    released_ = passed;
}

void InputFile::skip_to_end() {
    while (unpacking_) skip(peek(block_bytes).size());
    skip(ahead_.size());
}

std::optional<std::size_t> InputFile::bytes_left() const {
    if (unpacking_) return std::nullopt;
    return ahead_.size();
}

}  // namespace krylite::io
