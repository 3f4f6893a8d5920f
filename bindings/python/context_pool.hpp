#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "krylite/context.hpp"

namespace krylite::python {

/// Lends each solver a context of its own, and keeps a few for the next solvers, as a GPU's is slow to make.
class ContextPool : public std::enable_shared_from_this<ContextPool> {
public:
    /// The context comes back when the last copy of the pointer goes.
    std::shared_ptr<Context> lend(const std::string& device) {
        return {take(device).release(), [pool = shared_from_this(), device](Context* context) {
                    pool->keep(device, std::unique_ptr<Context>(context));
                }};
    }

    void clear() {
        const std::scoped_lock lock(mutex_);
        idle_.clear();
    }

private:
    static constexpr std::size_t most_idle = 2;

    std::unique_ptr<Context> take(const std::string& device) {
        std::unique_lock lock(mutex_);
        if (auto node = idle_.extract(device)) return std::move(node.mapped());
        lock.unlock();
        return std::make_unique<Context>(device);
    }

    void keep(const std::string& device, std::unique_ptr<Context> context) {
        const std::scoped_lock lock(mutex_);
        if (idle_.count(device) < most_idle) idle_.emplace(device, std::move(context));
    }

    std::mutex mutex_;
    std::multimap<std::string, std::unique_ptr<Context>> idle_;
};

}  // namespace krylite::python
