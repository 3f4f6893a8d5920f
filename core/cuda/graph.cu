#include "core/cuda/graph.cuh"
#include "core/cuda/native.cuh"

namespace krylite::on_gpu {

GraphBuilder::GraphBuilder(bool can_overlap) : can_overlap_(can_overlap) { check(cudaGraphCreate(&graph_, 0)); }

GraphBuilder::~GraphBuilder() { cudaGraphDestroy(graph_); }

void GraphBuilder::add_kernel(const cudaKernelNodeParams& kernel) {
    cudaGraphNode_t node = nullptr;
    check(cudaGraphAddKernelNode(&node, graph_, nullptr, 0, &kernel));
    append(node, true);
}

void GraphBuilder::add_copy(void* to, const void* from, std::size_t bytes) {
    cudaGraphNode_t node = nullptr;
    check(cudaGraphAddMemcpyNode1D(&node, graph_, nullptr, 0, to, from, bytes, cudaMemcpyDefault));
    append(node, false);
}

void GraphBuilder::add_fill(void* to, int byte, std::size_t bytes) {
    cudaMemsetParams fill{};
    fill.dst = to;
    fill.value = byte & 0xff;
    fill.elementSize = 1;
    fill.width = bytes;
    fill.height = 1;
    cudaGraphNode_t node = nullptr;
    check(cudaGraphAddMemsetNode(&node, graph_, nullptr, 0, &fill));
    append(node, false);
}

void GraphBuilder::append(cudaGraphNode_t node, bool is_kernel) {
    cudaGraphEdgeData edge{};
    if (can_overlap_ && is_kernel && last_is_kernel_) {
        edge.from_port = cudaGraphKernelNodePortProgrammatic;
        edge.type = cudaGraphDependencyTypeProgrammatic;
    }
    if (last_ != nullptr) check(cudaGraphAddDependencies(graph_, &last_, &node, &edge, 1));
    last_ = node;
    last_is_kernel_ = is_kernel;
}

}  // namespace krylite::on_gpu
