#pragma once

#define ZLIB_CONST
#include <zlib.h>

#include <string>
#include <string_view>

#include "io/input_file.hpp"

namespace krylite::io {

/// Unpacks gzip with zlib, which tests each member's checksum and length. libarchive does not, and so would pass
/// damaged numbers on.
class GzipStream {
public:
    static constexpr std::string_view magic = "\x1F\x8B";

    explicit GzipStream(InputFile packed);
    GzipStream(const GzipStream&) = delete;
    GzipStream(GzipStream&&) = delete;
    GzipStream& operator=(const GzipStream&) = delete;
    GzipStream& operator=(GzipStream&&) = delete;
    ~GzipStream();

    /// Some more bytes, valid until the next call. Empty at the end, and only then have all been checked.
    std::string_view next();

    [[nodiscard]] const std::string& name() const { return packed_.name(); }

private:
    /// Joined gzip files are one file, and tapes pad it with zeros.
    bool starts_member();

    InputFile packed_;
    z_stream stream_{};
    bool within_member_ = false;
    std::string block_;
};

}  // namespace krylite::io
