#pragma once

#include <filesystem>
#include <string_view>

namespace krylite::io {

/// Throws, as bad input, unless an `OutputFile` can be made at `path`. Creates nothing.
void check_writable(const std::filesystem::path& path);

/// A file that appears whole or not at all: it is written under another name, and `commit` renames it.
/// A device or a pipe, such as /dev/stdout, is written directly.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);
    OutputFile(const OutputFile&) = delete;
    OutputFile(OutputFile&&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    OutputFile& operator=(OutputFile&&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    void commit();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::filesystem::path target_;  ///< `path_` with links followed
    std::filesystem::path draft_;   ///< empty when writing directly, and once committed
    int descriptor_ = -1;
};

}  // namespace krylite::io
