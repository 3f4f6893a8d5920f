#include "core/ranks.hpp"

#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/failure.hpp"

namespace krylite {

/// What one rank threw, in a form that can be sent to the others.
struct Ranks::Complaint {
    enum class Type { error, out_of_memory, failure };

    Type type = Type::error;
    int code = 0;  ///< the `Fault` of an error, or the `Status` of a failure
    std::string text{}, advice{};
    int depth = 0;  ///< of the `agree` that the complaining rank came to; the others may be deeper
};

void Ranks::merge(std::span<double> values, Merge how) {
    check();
    all_reduce(values, how);
}

void Ranks::start(std::span<const Message> in, std::span<const Message> out) {
    check();
    post(in, out);
}

std::vector<std::size_t> Ranks::announce(const std::vector<Message>& out) {
    std::vector<std::size_t> to, from(size);
    to.reserve(size);
    for (const Message& message : out) to.push_back(message.bytes);
    check();
    all_to_all(to.data(), from.data());
    return from;
}

void Ranks::check(const Complaint* complaint) {
    if (depth_ == 0) return;
    // The lowest rank speaks. If some rank has no complaint, it also says who it is.
    double facts[] = {complaint != nullptr ? double(size - rank) : 0, complaint != nullptr ? 0.0 : 1.0,
                      complaint != nullptr ? -double(depth_) : -1e9};
    all_reduce(facts, Merge::largest);
    if (facts[0] == 0) return;
    const bool speaks = facts[0] == size - rank;
    Complaint own = speaks ? *complaint : Complaint{};
    if (speaks && facts[1] > 0) {
        std::string& last = own.type == Complaint::Type::failure ? own.advice : own.text;
        last += fmt::format("{}(On rank {}; a row is counted among its own.)", last.empty() ? "" : " ", rank);
    }
    const auto share = [&](const std::string& text) {
        const std::vector<char> all = gather(std::vector(text.begin(), text.end()));
        return std::string(all.begin(), all.end());
    };
    const int depth = std::exchange(depth_, 0);
    const std::vector<int> numbers = gather(speaks ? std::vector{int(own.type), own.code} : std::vector<int>{});
    const std::string text = share(own.text);
    const std::string advice = share(own.advice);
    depth_ = depth;
    throw Complaint{.type = Complaint::Type(numbers[0]),
                    .code = numbers[1],
                    .text = text,
                    .advice = advice,
                    .depth = int(-facts[2])};
}

void Ranks::agree(const std::function<void()>& work) {
    using enum Complaint::Type;
    ++depth_;
    try {
        std::optional<Complaint> complaint;
        try {
            work();
        } catch (const Failure& thrown) {
            complaint = Complaint{failure, int(thrown.status), thrown.cause, thrown.advice};
        } catch (const OutOfMemory& thrown) {
            complaint = Complaint{.type = out_of_memory, .text = thrown.what()};
        } catch (const Error& thrown) {
            complaint = Complaint{error, int(thrown.fault()), thrown.what()};
        } catch (const std::bad_alloc&) {
            complaint = Complaint{.type = out_of_memory, .text = "out of memory"};
        } catch (const std::exception& thrown) {
            complaint = Complaint{error, int(Fault::machine), thrown.what()};
        }
        check(complaint ? &*complaint : nullptr);
        --depth_;
    } catch (const Complaint& complaint) {
        if (depth_-- > complaint.depth) throw;
        if (complaint.type == failure) throw Failure{Status(complaint.code), complaint.text, complaint.advice};
        if (complaint.type == out_of_memory) throw OutOfMemory(complaint.text);
        throw Error(Fault(complaint.code), complaint.text);
    }
}

}  // namespace krylite
