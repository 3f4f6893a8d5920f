#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "krylite/error.hpp"

struct archive;

namespace krylite::io {

Error damaged(std::string_view name, std::string_view cause);

/// The bytes of a plain or compressed file, or of a pipe, from front to back. Skipped bytes hold no memory.
/// Of a tar or zip archive, they are those of one member at a time.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);
    /// A file that is in memory, and stays there.
    InputFile(std::string name, std::string_view bytes);

    /// The next `count` bytes, or all that are left if those are fewer. Valid until the next `peek`.
    std::string_view peek(std::size_t count);
    void skip(std::size_t count);
    /// Checksums come last, so what was read of a compressed file or a member can be trusted only after this.
    void skip_to_end();

    /// Unknown for a compressed file, an archive or a pipe.
    [[nodiscard]] std::optional<std::size_t> bytes_left() const;
    /// For messages. Within an archive it is "ARCHIVE(MEMBER)".
    [[nodiscard]] const std::string& name() const { return name_; }

    /// The path within the archive. Empty if this is no archive, and after its last member.
    [[nodiscard]] const std::filesystem::path& member() const { return member_; }
    void next_member();

private:
    struct Gunzipped;
    explicit InputFile(std::shared_ptr<Gunzipped> source);

    /// Returns whether the bytes are neither compressed nor an archive.
    bool start(int open_status);
    /// While the bytes are gzip, puts what they hold in their place.
    void gunzip();
    /// libarchive stops where an archive ends, which is before the checksum of the gzip around it.
    void check_gzip_to_end();
    [[noreturn]] void fail() const;
    void unpack_until(std::size_t count);

    std::string file_name_;
    std::string name_ = file_name_;
    std::filesystem::path member_;
    std::shared_ptr<std::FILE> file_;
    std::shared_ptr<Gunzipped> gunzipped_;  ///< what the stream reads, if not the file itself
    std::shared_ptr<archive> stream_;       ///< null if the file is seen at once to need no libarchive
    bool unpacking_ = false;                ///< whether the stream has more than `ahead_`
    std::shared_ptr<char> mapping_;
    std::size_t released_ = 0;  ///< the bytes of the mapping that were handed back
    std::string buffer_;
    std::string_view ahead_;  ///< the unread part of the mapping or the buffer
};

}  // namespace krylite::io
