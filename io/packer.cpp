#include "io/packer.hpp"

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/libarchive.hpp"

namespace krylite::io {
namespace {

int filter_for(const std::filesystem::path& path) {
    const std::string ending = lower_case(path.extension().string());
    if (ending == ".gz") return ARCHIVE_FILTER_GZIP;
    if (ending == ".bz2") return ARCHIVE_FILTER_BZIP2;
    if (ending == ".xz") return ARCHIVE_FILTER_XZ;
    return ending == ".zst" ? ARCHIVE_FILTER_ZSTD : ARCHIVE_FILTER_NONE;
}

}  // namespace

std::string Packer::format_ending(const std::filesystem::path& path) {
    return lower_case((filter_for(path) == ARCHIVE_FILTER_NONE ? path : path.stem()).extension().string());
}

Packer::Packer(OutputFile& file, bool as_zip) : file_(file) {
    const int filter = filter_for(file.path());
    if (!as_zip && filter == ARCHIVE_FILTER_NONE) return;
    stream_.reset(libarchive().write_new(), libarchive().write_free);
    archive* const stream = stream_.get();
    check(libarchive().write_add_filter(stream, filter) == ARCHIVE_OK);
    check(libarchive().write_set_format(stream, as_zip ? ARCHIVE_FORMAT_ZIP : ARCHIVE_FORMAT_RAW) == ARCHIVE_OK);
    if (as_zip) libarchive().write_zip_set_compression_store(stream);
    libarchive().write_set_bytes_per_block(stream, 0);  // no padding
    const auto pass_on = [](archive*, void* self, const void* bytes, std::size_t size) -> la_ssize_t {
        Packer& packer = *static_cast<Packer*>(self);
        try {
            packer.file_.write({static_cast<const char*>(bytes), size});
            return static_cast<la_ssize_t>(size);
        } catch (...) {
            packer.failure_ = std::current_exception();
            return -1;
        }
    };
    check(libarchive().write_open(stream, this, nullptr, pass_on, nullptr) == ARCHIVE_OK);
    if (!as_zip) start_member("data", 0);
}

void Packer::start_member(const std::string& name, std::size_t size) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(libarchive().entry_new(),
                                                                         libarchive().entry_free);
    libarchive().entry_set_pathname(entry.get(), name.c_str());
    libarchive().entry_set_mode(entry.get(), AE_IFREG | 0644);
    libarchive().entry_set_size(entry.get(), static_cast<la_int64_t>(size));
    check(libarchive().write_header(stream_.get(), entry.get()) == ARCHIVE_OK);
}

void Packer::write(std::string_view bytes) {
    if (!stream_) return file_.write(bytes);
    while (!bytes.empty()) {
        const std::string_view part = bytes.substr(0, std::size_t{1} << 24);  // libarchive counts in an int
        check(libarchive().write_data(stream_.get(), part.data(), part.size()) == std::ssize(part));
        bytes.remove_prefix(part.size());
    }
}

void Packer::write_items(std::size_t count, const Encode& encode) {
    constexpr std::size_t piece = 16384;
    constexpr std::size_t pieces_at_once = 64;
    for (std::size_t done = 0; done < count; done += piece * pieces_at_once) {
        std::vector<std::string> pieces(std::min(pieces_at_once, (count - done + piece - 1) / piece));
        parallel_tasks(pieces.size(), [&](std::size_t i) {
            std::string bytes;  // apart from its neighbours in `pieces`, which would share a cache line
            encode(bytes, done + i * piece, std::min(count, done + (i + 1) * piece));
            pieces[i] = std::move(bytes);
        });
        for (const std::string& bytes : pieces) write(bytes);
    }
}

void Packer::finish() {
    if (stream_) check(libarchive().write_close(stream_.get()) == ARCHIVE_OK);
}

void Packer::check(bool succeeded) const {
    if (failure_) std::rethrow_exception(failure_);
    if (succeeded) return;
    const char* cause = libarchive().error_string(stream_.get());
    throw machine_failure("{}: cannot write it: {}", file_.path().string(),
                          cause != nullptr ? cause : "packing failed");
}

void write_packed(OutputFile& file, std::string_view bytes) {
    Packer out(file, false);
    out.write(bytes);
    out.finish();
}

}  // namespace krylite::io
