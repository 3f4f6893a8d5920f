// libkrylite_archive.so
#include "io/libarchive.hpp"

extern "C" [[gnu::visibility("default")]] const krylite::io::Libarchive krylite_libarchive{};
