// What the shared suite runs. A new format, kernel, method or preconditioner is one more line here.
#pragma once

#include <string>
#include <vector>

namespace krylite::test {

struct Storage {
    std::string settings;
    bool needs_structure = false;  ///< it may refuse a matrix with scattered entries
};

inline const std::vector<Storage> storages{
    {"storage.format=auto"},
    {"storage.format=csr storage.kernel=thread_per_row"},
    {"storage.format=csr storage.kernel=warp_per_row"},
    {"storage.format=csr storage.kernel=sub_warp storage.lanes=2"},
    {"storage.format=csr storage.kernel=sub_warp storage.lanes=4"},
    {"storage.format=csr storage.kernel=sub_warp storage.lanes=8"},
    {"storage.format=csr storage.kernel=sub_warp storage.lanes=16"},
    {"storage.format=csr storage.kernel=merge_path"},
    {"storage.format=csr storage.kernel=cusparse"},
    {"storage.format=csr storage.kernel=merge_path storage.block_threads=64"},
    {"storage.format=csr storage.kernel=sub_warp storage.block_threads=1024"},
    {"storage.format=csr storage.kernel=shared_row_tile"},
    {"storage.format=csr storage.kernel=shared_column_block"},
    {"storage.format=csr storage.kernel=prefetch"},
    {"storage.format=csr storage.kernel=work_queue"},
    {"storage.format=coo"},
    {"storage.format=csc"},
    {"storage.format=ell"},
    {"storage.format=hyb"},
    {"storage.format=hyb storage.ell_width=2"},
    {"storage.format=dia", true},
    {"storage.format=dia storage.values=full", true},
    {"storage.format=stencil", true},
    {"storage.format=stencil storage.values=full", true},
    {"storage.format=sell"},
    {"storage.format=sell storage.column_bits=32"},
    {"storage.format=bsr"},
    {"storage.format=dense"},
};

struct MethodChoice {
    std::string name;
    bool needs_symmetry = false;
};

inline const std::vector<MethodChoice> methods{
    {"cg", true}, {"fcg", true}, {"minres", true}, {"bicgstab"}, {"gmres"}, {"fgmres"},
};

inline const std::vector<std::string> preconditioners{
    "none",
    "jacobi",
    "l1_jacobi",
    "block_jacobi",
    "chebyshev",
    "dilu",
    "ssor",
    "ilu0",
    "ilu0 preconditioner.ordering=multicolor",
    "ssor preconditioner.ordering=rcm preconditioner.omega=1.3",
    "ic0",
    "iluk",
    "ilut preconditioner.drop_tolerance=0.02",
    "lu",
    "amg",
    "amg preconditioner.coarse_size=20 preconditioner.smoother.type=ssor preconditioner.coarse.type=lu",
};

}  // namespace krylite::test
