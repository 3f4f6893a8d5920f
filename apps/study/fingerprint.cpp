#include "apps/study/fingerprint.hpp"

#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <fstream>

#include "api/schema.hpp"
#include "core/hash.hpp"

namespace krylite::study {
namespace {

std::uint64_t mix(std::uint64_t hash, std::string_view bytes) {
    return scramble(hash ^ std::hash<std::string_view>{}(bytes));
}

std::optional<std::uint64_t> file_hash(const std::filesystem::path& path) {
    std::error_code unreadable;
    if (!std::filesystem::is_regular_file(path, unreadable)) return std::nullopt;
    std::ifstream file(path, std::ios::binary);
    std::string chunk(std::size_t{1} << 20, '\0');
    std::uint64_t hash = 0;
    while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
        hash = mix(hash, {chunk.data(), std::size_t(file.gcount())});
    return file.eof() ? std::optional(hash) : std::nullopt;
}

/// Of Krylite's code and constants as they lie in memory, because the files may have been rebuilt since.
std::uint64_t build_hash(bool with_cuda) {
    struct Search {
        bool with_cuda;
        std::uint64_t hash;
    } found{with_cuda, 0};
    const auto visit = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
        Search& search = *static_cast<Search*>(data);
        const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
        const auto holds_this_code = [&](const auto& segment) {
            return reinterpret_cast<std::uintptr_t>(&build_hash) - object->dlpi_addr - segment.p_vaddr <
                   segment.p_memsz;
        };
        const bool is_cuda = std::string_view(object->dlpi_name).find("libkrylite_cuda") != std::string_view::npos;
        if (is_cuda ? !search.with_cuda : std::ranges::none_of(segments, holds_this_code)) return 0;
        for (const auto& segment : segments) {
            if (segment.p_type != PT_LOAD || (segment.p_flags & (PF_R | PF_W)) != PF_R) continue;
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            const auto* bytes = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
            search.hash = mix(search.hash, {bytes, segment.p_filesz});
        }
        return 0;
    };
    dl_iterate_phdr(visit, &found);
    return found.hash;
}

}  // namespace

Fingerprints::Fingerprints(const Procedure& procedure, std::string registry_version)
    : procedure_(fmt::format("products {}, repeats {}, true residual {}, error {}\n", procedure.times_products,
                             procedure.repeats, procedure.traces_residual, procedure.traces_error)),
      registry_version_(std::move(registry_version)) {}

std::optional<std::string> Fingerprints::of(const Options& options) {
    const std::string device = options.get("device");
    if (!devices_.contains(device)) {
        const Context context(device);
        devices_[device] = fmt::format("{} ({}), build {:016x}\n", context.name(), context.hardware(),
                                       build_hash(context.name() != "cpu"));
    }
    std::string text = procedure_ + devices_[device];
    for (const auto& [key, value] : options.values()) {
        text += fmt::format("{}={}\n", key, value);
        if (value.starts_with("user:")) {
            if (registry_version_.empty()) return std::nullopt;
            text += fmt::format("version {}\n", registry_version_);
        }
        if (key.starts_with("problem.") && names_a_file(option_named(key), value)) {
            const std::optional<std::uint64_t> hash = file_hash(value);  // for each run: a study may take hours
            if (!hash) return std::nullopt;
            text += fmt::format("bytes {:016x}\n", *hash);
        }
    }
    return text;
}

}  // namespace krylite::study
