#include "io/gzip_stream.hpp"

#include <new>

#include "core/error.hpp"

namespace krylite::io {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 18;

}  // namespace

GzipStream::GzipStream(InputFile packed) : packed_(std::move(packed)), block_(block_bytes, '\0') {
    constexpr int gzip_only = 16 + MAX_WBITS;
    if (inflateInit2(&stream_, gzip_only) != Z_OK) throw std::bad_alloc();
}

GzipStream::~GzipStream() { inflateEnd(&stream_); }

bool GzipStream::starts_member() {
    while (packed_.peek(1).starts_with('\0')) packed_.skip(1);
    if (packed_.peek(1).empty()) return false;
    if (packed_.peek(magic.size()) != magic) throw damaged(name(), "other bytes follow the gzip data");
    inflateReset(&stream_);
    return true;
}

std::string_view GzipStream::next() {
    stream_.next_out = reinterpret_cast<Bytef*>(block_.data());
    stream_.avail_out = block_bytes;
    while (stream_.avail_out > 0 && (within_member_ || starts_member())) {
        const std::string_view bytes = packed_.peek(block_bytes);
        if (bytes.empty()) throw damaged(name(), "the gzip data ends before its checksum");
        stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
        stream_.avail_in = static_cast<uInt>(bytes.size());
        const int status = inflate(&stream_, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR) throw std::bad_alloc();
        if (status != Z_OK && status != Z_STREAM_END)
            throw damaged(name(), fmt::format("gzip: {}", stream_.msg != nullptr ? stream_.msg : zError(status)));
        packed_.skip(bytes.size() - stream_.avail_in);
        within_member_ = status != Z_STREAM_END;
    }
    return {block_.data(), block_bytes - stream_.avail_out};
}

}  // namespace krylite::io
