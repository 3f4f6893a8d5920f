#include "io/endings.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/packer.hpp"

namespace krylite::io {
namespace {

constexpr std::string_view endings_of_formats =
    // matrices and arrays
    ".mtx .mm .npy .npz .petsc .bin .rb .hb .rua .rsa .cua .mat .m .h5 .hdf .hdf4 .hdf5 .he5 .nc .nc4 .cdf .zarr .bp "
    ".pkl .pickle .pt .pth .safetensors .jld .jld2 .rds .rda .rdata .fits .raw "
    // meshes and fields
    ".vtk .vtu .vti .vtp .vtr .vts .vtm .vtkhdf .pvd .pvtu .pvti .pvtp .pvtr .pvts .xdmf .xmf .xdmf2 .xdmf3 .msh .pos "
    ".mesh .e .exo .ex2 .exodus .cgns .med .plt .szplt .tec .case .ensight .silo .foam .inp .odb .frd .rst .bdf .nas "
    ".op2 .op4 .unv .su2 .gmv .stl .obj .ply .off .gltf .glb .vdb .nii .nrrd "
    // tables, documents and pictures
    ".csv .tsv .json .jsonl .ndjson .yaml .yml .toml .ini .xml .xls .xlsx .xlsm .ods .parquet .feather .arrow .db "
    ".sqlite .html .htm .md .tex .pdf .doc .docx .svg .svgz .png .jpg .jpeg .gif .bmp .tif .tiff .webp .ppm .pgm .eps "
    ".ps "
    // archives and compression
    ".zip .tar .tgz .tbz .tbz2 .txz .7z .rar .gz .gzip .bz .bz2 .bzip2 .xz .zst .zstd .lz .lz4 .lzma .lzo .br .z";

}  // namespace

void check_ending(const std::filesystem::path& path, std::string_view written, std::string_view name) {
    const std::string ending = Packer::format_ending(path);
    const auto is_among = [&](std::string_view endings) { return std::ranges::count(split(endings, " "), ending) > 0; };
    if (is_among(written) || !is_among(endings_of_formats)) return;
    throw bad_input("{}: {} cannot be written in the format {}; end the name in {}", path.string(), name,
                    in_quotes(ending), one_of(split(written, " ")));
}

}  // namespace krylite::io
