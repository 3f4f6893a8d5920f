#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct archive;

namespace krylite::io {

/// The bytes of a plain or compressed file, or of a pipe, from front to back. Skipped bytes hold no memory.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);

    /// The next `count` bytes, or all that are left if those are fewer. Valid until the next call on this file.
    std::string_view peek(std::size_t count);
    void skip(std::size_t count);

    /// Unknown for a compressed file or a pipe.
    [[nodiscard]] std::optional<std::size_t> bytes_left() const;
    [[nodiscard]] const std::string& name() const { return name_; }

private:
    void unpack_until(std::size_t count);

    std::string name_;
    std::shared_ptr<std::FILE> file_;
    std::shared_ptr<archive> stream_;  ///< null once it has ended, or if the file is mapped
    std::shared_ptr<char> mapping_;
    std::string buffer_;
    std::string_view ahead_;  ///< the unread part of the mapping or the buffer
};

}  // namespace krylite::io
