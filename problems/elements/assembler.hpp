#pragma once

#include <functional>

#include "core/matrix_data.hpp"
#include "problems/elements/simplex.hpp"
#include "problems/elements/supports.hpp"

namespace krylite::problems {

/// What one element adds to the system. Only the upper triangle of the matrix counts.
struct Contribution {
    int size = 0;
    std::array<std::array<double, 12>, 12> matrix;
    std::array<double, 12> load;
};

/// Sums elements into a symmetric system, with the same bits on any number of threads.
/// A fixed unknown keeps its diagonal entry alone, and its column moves to the right-hand side.
class Assembler {
public:
    /// Adds to a contribution of zeros. Each thread calls its own copy.
    using Kernel = std::function<void(Index element, const Simplex&, Contribution&)>;

    Assembler(const Mesh& mesh, const NodeLists& cells_at, const Supports& supports);

    /// The elements lie one after another in `nodes`, and each is part of a cell.
    void add(Nodes nodes, int corners, const Kernel& kernel);
    FileContents finish();

private:
    template <int Components, int Corners>
    void scatter(const Index* element, Index first, Index last, const Contribution& local);

    const Mesh& mesh_;
    const Supports& supports_;
    NodeLists neighbours_;
    Csr<double> a_;
    std::vector<double> b_;
};

}  // namespace krylite::problems
