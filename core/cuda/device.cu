#include "core/device.hpp"
#include "core/error.hpp"
#include "core/host_memory.hpp"

namespace krylite::on_gpu {

namespace {

__global__ void deliver_kernel(Pass /*pass*/, int* mailbox, const int* state, int words) {
    for (int k = threadIdx.x; k < words; k += blockDim.x) mailbox[k] = state[k];
}

Owned<cudaStream_t> make_stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream));
    return {stream, cudaStreamDestroy};
}

Owned<cudaEvent_t> make_event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    return {event, cudaEventDestroy};
}

cudaMemoryType memory_type_of(const void* address) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, address));
    return attributes.type;
}

/// CUDA stages ordinary host memory on one thread, at a sixth of the bus's speed.
void copy_by_staging(const Device& device, char* to, const char* from, std::size_t bytes, bool goes_up) {
    StagingBuffers& staging = device.native.staging;
    // Large buffers are faster, but pinning them takes milliseconds.
    const std::size_t size =
        greater(staging.bytes_each,
                bytes > 12 * StagingBuffers::most_bytes ? StagingBuffers::most_bytes : StagingBuffers::least_bytes);
    if (size > staging.bytes_each) {
        device.wait();
        for (auto& landed : staging.landed) landed = make_event();
        staging.memory = std::static_pointer_cast<char>(device.allocate_on_host(StagingBuffers::count * size));
        staging.bytes_each = size;
    }
    // A load that comes down is taken out when its buffer's turn comes again.
    const std::size_t lag = goes_up ? 0 : StagingBuffers::count * size;
    for (std::size_t first = 0; first < bytes + lag; first += size) {
        const std::size_t turn = first / size % StagingBuffers::count;
        char* buffer = staging.memory.get() + turn * size;
        const auto size_at = [=](std::size_t place) { return lesser(size, bytes - place); };
        check(cudaEventSynchronize(staging.landed[turn].get()));
        if (goes_up) copy_in_parallel(buffer, from + first, size_at(first));
        if (!goes_up && first >= lag) copy_in_parallel(to + first - lag, buffer, size_at(first - lag));
        if (first >= bytes) continue;
        check(cudaMemcpyAsync(goes_up ? to + first : buffer, goes_up ? buffer : from + first, size_at(first),
                              cudaMemcpyDefault, device.native.stream()));
        check(cudaEventRecord(staging.landed[turn].get(), device.native.stream()));
    }
}

/// A pool of our own keeps freed memory for the next set-up, and leaves the settings of the caller's pool alone.
Owned<cudaMemPool_t> make_pool(int ordinal) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, ordinal};
    cudaMemPool_t pool = nullptr;
    check(cudaMemPoolCreate(&pool, &properties));
    std::uint64_t keep_all = UINT64_MAX;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
    return {pool, cudaMemPoolDestroy};
}

}  // namespace

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();
    throw machine_failure("CUDA failed: {}", cudaGetErrorString(status));
}

int gpu_count() {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

Device::Device(int ordinal, void* stream) {
    native.ordinal = ordinal;
    const Selection selection(native);
    check(cudaDeviceGetAttribute(&native.multiprocessors, cudaDevAttrMultiProcessorCount, ordinal));
    cudaFuncAttributes built_for{};
    check(cudaFuncGetAttributes(&built_for, deliver_kernel));
    native.can_overlap = built_for.ptxVersion >= 90;
    native.pool = make_pool(ordinal);
    // Our own queue is a blocking stream, so it sees what the caller did on the default stream.
    native.queue =
        stream == nullptr ? make_stream() : Owned<cudaStream_t>(static_cast<cudaStream_t>(stream), [](cudaStream_t) {});

    Scratch* scratch = nullptr;
    check(cudaMalloc(&scratch, sizeof(Scratch)));
    native.scratch = {scratch, cudaFree};
    fill_bytes(scratch, 0, sizeof(Scratch));
    native.mailboxes = std::static_pointer_cast<char>(allocate_on_host((rounds_in_flight + 1) * Native::mailbox_bytes));
    native.answer = std::shared_ptr<double>(
        native.mailboxes, reinterpret_cast<double*>(native.mailboxes.get() + rounds_in_flight * Native::mailbox_bytes));
    for (auto& delivered : native.delivered) delivered = make_event();
}

std::string Device::name() const { return fmt::format("cuda:{}", native.ordinal); }

std::string Device::hardware() const {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, native.ordinal));
    return properties.name;
}

void Device::wait() const { check(cudaStreamSynchronize(native.stream())); }

std::size_t Device::available_bytes() const {
    std::size_t unclaimed = 0;
    std::size_t total = 0;
    std::uint64_t pooled = 0;
    check(cudaMemGetInfo(&unclaimed, &total));
    check(cudaMemPoolGetAttribute(native.pool.get(), cudaMemPoolAttrReservedMemCurrent, &pooled));
    return unclaimed + pooled - lesser<std::size_t>(pooled, usage.live);
}

bool Device::reaches(const void* address) const {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, address));
    return attributes.type == cudaMemoryTypeManaged ||
           (attributes.type == cudaMemoryTypeDevice && attributes.device == native.ordinal);
}

std::shared_ptr<void> Device::allocate_on_host(std::size_t bytes) const {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, greater<std::size_t>(bytes, 1)));
    return {memory, cudaFreeHost};
}

void* Device::take_memory(std::size_t bytes) const {
    void* memory = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, native.pool.get(), native.queue.get());
    if (status != cudaErrorMemoryAllocation) check(status);
    cudaGetLastError();
    return memory;
}

void Device::return_memory(const Native& native, void* memory) { cudaFreeAsync(memory, native.queue.get()); }

void Device::copy_bytes(void* to, const void* from, std::size_t bytes) const {
    if (bytes == 0) return;
    if (graph != nullptr) return graph->add_copy(to, from, bytes);
    if (bytes >= 2 * StagingBuffers::least_bytes) {
        const cudaMemoryType source = memory_type_of(from), target = memory_type_of(to);
        const bool goes_up = source == cudaMemoryTypeUnregistered && target == cudaMemoryTypeDevice;
        if (goes_up || (source == cudaMemoryTypeDevice && target == cudaMemoryTypeUnregistered))
            return copy_by_staging(*this, static_cast<char*>(to), static_cast<const char*>(from), bytes, goes_up);
    }
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, native.stream()));
}

void Device::fill_bytes(void* to, int byte, std::size_t bytes) const {
    if (bytes == 0) return;
    if (graph != nullptr) return graph->add_fill(to, byte, bytes);
    check(cudaMemsetAsync(to, byte, bytes, native.stream()));
}

Replay::Replay(const Device& device, StopMask stop_mask, Work work, const void* state, std::size_t state_bytes,
               bool is_recorded)
    : masked_(device.with_stop_mask(stop_mask)), work_(std::move(work)), state_(state), state_bytes_(state_bytes) {
    if (!is_recorded) return;
    GraphBuilder builder(device.native.can_overlap);
    work_(masked_.with_graph(&builder));
    if (builder.lacks_work) return;
    cudaGraphExec_t graph = nullptr;
    check(cudaGraphInstantiate(&graph, builder.graph()));
    recording_.graph = {graph, cudaGraphExecDestroy};
    check(cudaGraphUpload(graph, device.native.stream()));
}

void Replay::queue() {
    const Native& native = masked_.native;
    const int box = recording_.queued;
    recording_.queued = (box + 1) % rounds_in_flight;
    if (recording_.graph) {
        check(cudaGraphLaunch(recording_.graph.get(), native.stream()));
    } else {
        work_(masked_);
    }
    // This kernel heeds no mask, so the state arrives even after a stop.
    auto* mailbox = reinterpret_cast<int*>(native.mailboxes.get() + box * Native::mailbox_bytes);
    launch(masked_, deliver_kernel, {dim3(1)}, mailbox, static_cast<const int*>(state_),
           int(state_bytes_ / sizeof(int)));
    check(cudaEventRecord(native.delivered[box].get(), native.stream()));
}

void Replay::collect(void* state) {
    const Native& native = masked_.native;
    const int box = recording_.collected;
    recording_.collected = (box + 1) % rounds_in_flight;
    check(cudaEventSynchronize(native.delivered[box].get()));
    std::memcpy(state, native.mailboxes.get() + box * Native::mailbox_bytes, state_bytes_);
}

}  // namespace krylite::on_gpu
