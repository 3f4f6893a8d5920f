// The `storage` options, and the choice of format and kernel that follows from them.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "core/kinds.hpp"
#include "sparse/node_size.hpp"

namespace krylite {

constexpr int most_diagonals = 56;

// Each list gives an enum and the words of its option, so that the two cannot differ.
// clang-format off
#define KRYLITE_STORAGE_FORMATS(X) X(coo) X(csr) X(csc) X(ell) X(hyb) X(dia) X(stencil) X(sell) X(bsr) X(dense)
#define KRYLITE_OWN_CSR_KERNELS(X) \
    X(thread_per_row) X(warp_per_row) X(sub_warp) X(shared_row_tile) X(shared_column_block) X(prefetch) X(work_queue) \
    X(merge_path)
#define KRYLITE_STORAGE_KERNELS(X) KRYLITE_OWN_CSR_KERNELS(X) X(cusparse) X(segmented_scan) X(scatter) X(blas)
#define KRYLITE_VALUE_STORAGES(X) X(full) X(half) X(table)
// clang-format on
#define KRYLITE_AS_LIST_ITEM(name) name,

enum class StorageFormat { KRYLITE_STORAGE_FORMATS(KRYLITE_AS_LIST_ITEM) };
enum class StorageKernel { KRYLITE_STORAGE_KERNELS(KRYLITE_AS_LIST_ITEM) };
enum class ValueStorage { KRYLITE_VALUE_STORAGES(KRYLITE_AS_LIST_ITEM) };

enum class Renumbering { none, rcm, clusters };

namespace storage_option {

constexpr Option format{.key = "storage.format",
                        .default_value = "auto",
                        .words = "auto" KRYLITE_STORAGE_FORMATS(KRYLITE_AS_WORD),
                        .help = "How the matrix is laid out for products"};
constexpr Option kernel{.key = "storage.kernel",
                        .default_value = "auto",
                        .words = "auto" KRYLITE_STORAGE_KERNELS(KRYLITE_AS_WORD),
                        .help = "How a product is shared among the GPU's threads; only csr has more than one kernel"};
constexpr Option lanes{.key = "storage.lanes",
                       .default_value = "auto",
                       .words = "auto|2|4|8|16",
                       .help = "Threads for each row in sub_warp, shared_column_block, prefetch and work_queue"};
constexpr Option block_threads{.key = "storage.block_threads",
                               .default_value = "auto",
                               .words = "auto|64|128|256|512|1024",
                               .help = "Threads in each GPU block, for our csr kernels"};
constexpr Option ell_width{.key = "storage.ell_width",
                           .kind = Option::Kind::integer,
                           .default_value = "auto",
                           .words = "auto",
                           .high = 2147483647,
                           .help = "Entries of each row in the ELL part of hyb"};
constexpr Option values{
    .key = "storage.values",
    .default_value = "auto",
    .words = "auto" KRYLITE_VALUE_STORAGES(KRYLITE_AS_WORD),
    .help = "What dia and stencil keep: all values, one of each symmetric pair, or a table of distinct rows"};
constexpr Option column_bits{.key = "storage.column_bits",
                             .default_value = "auto",
                             .words = "auto|16|32",
                             .help = "The size of a column index in sell"};
constexpr Option block_size{.key = "storage.block_size",
                            .kind = Option::Kind::integer,
                            .default_value = "auto",
                            .words = "auto",
                            .low = 1,
                            .high = most_block_size,
                            .help = "Rows and columns of a block in bsr"};
constexpr Option renumber{.key = "storage.renumber",
                          .default_value = "auto",
                          .words = "auto|none|rcm|clusters",
                          .help =
                              "Store the matrix in reverse Cuthill-McKee order, or in clusters, which a GPU finds far "
                              "faster; auto takes one for a badly numbered mesh"};

}  // namespace storage_option

struct StoragePlan {
    StorageFormat format;
    StorageKernel kernel = StorageKernel::thread_per_row;
    std::optional<ValueStorage> values{};  ///< of dia and stencil
    int lanes = 1;
    int block_threads = 256;
    int column_bits = 32;
    int block_size = 1;
    Index width = 0;                 ///< of the longest row that the regular part takes
    Index stored_width = 0;          ///< values that each row keeps
    std::vector<Index> diagonals{};  ///< column minus row, ascending
    bool is_bfloat16 = false;        ///< values beside the diagonal take 16 bits

    double cost = 0;       ///< of one product, as the bytes that could be moved in its time
    std::string reason{};  ///< why `auto` takes it

    // The conversion gives up beyond these, and the next plan is tried.
    double irregular_share = 1;  ///< of the entries, in the remainder
    double most_places = std::numeric_limits<double>::infinity();

    [[nodiscard]] Options::Values choices() const;
};

OptionTable storage_option_table();

/// The keys that name each variant of a format, such as dia with each kind of values, for timing them side by side.
std::vector<Options::Values> variants_of(StorageFormat format);

/// Every way to store the matrix that the options allow for each format, with its predicted cost.
std::vector<StoragePlan> candidate_plans(const Profile& profile, const Options& options);

/// The plans to try, best first. A named format, kernel or kind of values leaves only the plans that have it.
std::vector<StoragePlan> plan_storage(const Profile& profile, const Options& options);

/// Whether neighbouring rows read parts of x that are far apart, and a renumbering could change that.
bool is_badly_numbered(const Profile& a);

}  // namespace krylite
