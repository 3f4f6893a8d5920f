// The processes that share a system. Only the MPI module knows how they talk.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace krylite {

/// Unless it says otherwise, all ranks must call each member, in the same order.
class Ranks {
public:
    struct Message {
        int rank;
        void* data;
        std::size_t bytes;
    };
    enum class Merge { sum, largest };

    Ranks() = default;
    Ranks(const Ranks&) = delete;
    Ranks& operator=(const Ranks&) = delete;
    virtual ~Ranks() = default;

    void merge(std::span<double> values, Merge how = Merge::sum);
    /// Begins an exchange, which `finish` waits for. A rank with no messages calls both too.
    void start(std::span<const Message> in, std::span<const Message> out);
    virtual void finish() = 0;

    /// to[r] goes to rank r. Returns what each rank sent here.
    template <class T>
    std::vector<std::vector<T>> deal(const std::vector<std::span<const T>>& to) {
        std::vector<Message> in, out;
        for (int r = 0; r < size; ++r) out.push_back({r, const_cast<T*>(to[r].data()), to[r].size_bytes()});
        std::vector<std::vector<T>> from;
        for (const std::size_t bytes : announce(out)) {
            in.push_back({int(in.size()), from.emplace_back(bytes / sizeof(T)).data(), bytes});
        }
        start(in, out);
        finish();
        return from;
    }
    template <class T>
    std::vector<std::vector<T>> deal(const std::vector<std::vector<T>>& to) {
        return deal(std::vector<std::span<const T>>(to.begin(), to.end()));
    }
    /// The values of all ranks, one after another.
    template <class T>
    std::vector<T> gather(const std::vector<T>& own) {
        std::vector<T> all;
        for (const std::vector<T>& part : deal(std::vector<std::span<const T>>(size, own)))
            all.insert(all.end(), part.begin(), part.end());
        return all;
    }

    /// If `work` throws on any rank, this throws the same `Error`, `OutOfMemory` or `Failure` on all, and none is left
    /// waiting.
    void agree(const std::function<void()>& work);

    int rank = 0, size = 1;
    int local_rank = 0;  ///< among those on this machine
    int local_size = 1;
    bool reads_device_memory = false;

protected:
    virtual void all_reduce(std::span<double> values, Merge how) = 0;
    /// One number to each rank, and one from each.
    virtual void all_to_all(const std::size_t* to, std::size_t* from) = 0;
    virtual void post(std::span<const Message> in, std::span<const Message> out) = 0;

private:
    struct Complaint;

    std::vector<std::size_t> announce(const std::vector<Message>& out);
    /// Within `agree`, each exchange first asks whether a rank has left it with a `complaint`.
    void check(const Complaint* complaint = nullptr);

    int depth_ = 0;  ///< of `agree`
};

// These take null for a single process.

/// Of a struct of doubles.
template <class Sums>
    requires std::is_class_v<Sums>
Sums allreduce(Ranks* ranks, Sums sums, Ranks::Merge how = Ranks::Merge::sum) {
    if (ranks != nullptr) ranks->merge({reinterpret_cast<double*>(&sums), sizeof sums / 8}, how);
    return sums;
}
inline double allreduce(Ranks* ranks, double value, Ranks::Merge how = Ranks::Merge::sum) {
    if (ranks != nullptr) ranks->merge({&value, 1}, how);
    return value;
}
inline bool on_any(Ranks* ranks, bool holds) { return allreduce(ranks, holds ? 1 : 0) > 0; }
inline void agree(Ranks* ranks, const std::function<void()>& work) {
    if (ranks == nullptr) return work();
    ranks->agree(work);
}

}  // namespace krylite
