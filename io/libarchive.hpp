// libarchive's functions. Only libkrylite_archive.so links them, so a program that packs nothing never loads them.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "core/module.hpp"

namespace krylite::io {

/// Only the module may construct one.
struct Libarchive {
#define KRYLITE_FUNCTION(name) decltype(&archive_##name) name = archive_##name
    KRYLITE_FUNCTION(entry_filetype);
    KRYLITE_FUNCTION(entry_free);
    KRYLITE_FUNCTION(entry_new);
    KRYLITE_FUNCTION(entry_pathname);
    KRYLITE_FUNCTION(entry_set_mode);
    KRYLITE_FUNCTION(entry_set_pathname);
    KRYLITE_FUNCTION(entry_set_size);
    KRYLITE_FUNCTION(error_string);
    KRYLITE_FUNCTION(filter_code);
    KRYLITE_FUNCTION(format);
    KRYLITE_FUNCTION(read_data);
    KRYLITE_FUNCTION(read_free);
    KRYLITE_FUNCTION(read_new);
    KRYLITE_FUNCTION(read_next_header);
    KRYLITE_FUNCTION(read_open);
    KRYLITE_FUNCTION(read_open_fd);
    KRYLITE_FUNCTION(read_open_memory);
    KRYLITE_FUNCTION(read_support_filter_bzip2);
    KRYLITE_FUNCTION(read_support_filter_xz);
    KRYLITE_FUNCTION(read_support_filter_zstd);
    KRYLITE_FUNCTION(read_support_format_empty);
    KRYLITE_FUNCTION(read_support_format_raw);
    KRYLITE_FUNCTION(read_support_format_tar);
    KRYLITE_FUNCTION(read_support_format_zip);
    KRYLITE_FUNCTION(write_add_filter);
    KRYLITE_FUNCTION(write_close);
    KRYLITE_FUNCTION(write_data);
    KRYLITE_FUNCTION(write_free);
    KRYLITE_FUNCTION(write_header);
    KRYLITE_FUNCTION(write_new);
    KRYLITE_FUNCTION(write_open);
    KRYLITE_FUNCTION(write_set_bytes_per_block);
    KRYLITE_FUNCTION(write_set_format);
    KRYLITE_FUNCTION(write_zip_set_compression_store);
#undef KRYLITE_FUNCTION
};

inline const Libarchive& libarchive() {
    static const auto* const loaded =
        static_cast<const Libarchive*>(module_symbol("libkrylite_archive.so", "krylite_libarchive"));
    return *loaded;
}

}  // namespace krylite::io
