#pragma once

#include <filesystem>
#include <string_view>

namespace krylite::io {

bool is_open_for_writing(int descriptor);

/// Throws, as bad input, unless an `OutputFile` can be made at `path`. Creates nothing.
void check_writable(const std::filesystem::path& path);

/// A file that appears whole or not at all: it has no name until `commit`, so even a killed process leaves nothing.
/// Where the file system cannot do that, it has a temporary name.
/// A device, a pipe or an open descriptor, such as /dev/stdout, is written directly.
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

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::filesystem::path target_;  ///< `path_` with links followed
    std::filesystem::path draft_;   ///< empty when writing directly, and once committed
    bool is_unnamed_ = false;
    int descriptor_ = -1;
};

}  // namespace krylite::io
