// A CUDA graph, built node by node. Stream capture would be shorter, but while it lasts a cudaDeviceSynchronize on
// any thread of the process fails, and spoils the capture too.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

namespace krylite::on_gpu {

/// A chain of work, in which each node follows the one before.
class GraphBuilder {
public:
    /// With `can_overlap`, a kernel is launched while the kernel before it still runs.
    explicit GraphBuilder(bool can_overlap);
    GraphBuilder(const GraphBuilder&) = delete;
    GraphBuilder& operator=(const GraphBuilder&) = delete;
    ~GraphBuilder();

    void add_kernel(const cudaKernelNodeParams& kernel);
    void add_copy(void* to, const void* from, std::size_t bytes);
    void add_fill(void* to, int byte, std::size_t bytes);

    [[nodiscard]] cudaGraph_t graph() const { return graph_; }

    /// Set by work that only a stream can take, such as a call of cuSPARSE. The graph is then of no use.
    bool lacks_work = false;

private:
    void append(cudaGraphNode_t node, bool is_kernel);

    cudaGraph_t graph_ = nullptr;
    cudaGraphNode_t last_ = nullptr;
    bool last_is_kernel_ = false;
    bool can_overlap_;
};

}  // namespace krylite::on_gpu
