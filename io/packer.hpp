#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "io/output_file.hpp"

struct archive;

namespace krylite::io {

/// Passes bytes on to a file: as they are, compressed if its name ends in .gz, .bz2, .xz or .zst, or into a zip
/// archive.
class Packer {
public:
    Packer(OutputFile& file, bool as_zip);
    Packer(const Packer&) = delete;
    Packer& operator=(const Packer&) = delete;

    /// The ending of the name in lower case, without that of the compression: ".mtx" for "A.MTX.gz".
    static std::string format_ending(const std::filesystem::path& path);

    /// Of a zip archive.
    void start_member(const std::string& name, std::size_t size);
    void write(std::string_view bytes);

    using Encode = std::function<void(std::string& bytes, std::size_t begin, std::size_t end)>;
    /// Encodes ranges of `count` items in parallel, and writes them in order.
    void write_items(std::size_t count, const Encode& encode);

    void finish();

private:
    void check(bool succeeded) const;

    OutputFile& file_;
    std::exception_ptr failure_;       ///< of a write that libarchive asked for
    std::shared_ptr<archive> stream_;  ///< null if the bytes go as they are
};

/// The whole of a file, compressed if its name says so.
void write_packed(OutputFile& file, std::string_view bytes);

}  // namespace krylite::io
