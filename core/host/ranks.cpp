#include "core/ranks.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/failure.hpp"

namespace krylite {

namespace {

/// On its way to `agree`, on all ranks at once. Its first two characters say what to throw there.
struct Complaint {
    std::string text;
    int depth;  ///< of the `agree` that the complaining rank came to; the others may be deeper
};

/// A null character parts the cause from the advice, which `check` may have added a remark to.
Failure failure_in(const std::string& text) {
    const std::size_t gap = text.find('\0', 2);
    std::string advice = text.substr(gap + 1);
    advice.erase(0, advice.find_first_not_of(' '));
    return {Status(text[1]), text.substr(2, gap - 2), advice};
}

}  // namespace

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

void Ranks::check(const std::string* complaint) {
    if (depth_ == 0) return;
    // The lowest rank speaks. If some rank has no complaint, it also says who it is.
    double facts[] = {complaint != nullptr ? double(size - rank) : 0, complaint != nullptr ? 0.0 : 1.0,
                      complaint != nullptr ? -double(depth_) : -1e9};
    all_reduce(facts, Merge::largest);
    if (facts[0] == 0) return;
    std::vector<char> text;
    if (facts[0] == size - rank) {
        const std::string whole =
            *complaint + (facts[1] > 0 ? fmt::format(" (On rank {}; a row is counted among its own.)", rank) : "");
        text.assign(whole.begin(), whole.end());
    }
    const int depth = std::exchange(depth_, 0);
    text = gather(text);
    depth_ = depth;
    throw Complaint{{text.begin(), text.end()}, int(-facts[2])};
}

void Ranks::agree(const std::function<void()>& work) {
    ++depth_;
    try {
        std::string complaint;
        try {
            work();
        } catch (const Failure& failure) {
            complaint = fmt::format("F{:c}{}{}{}", int(failure.status), failure.cause, '\0', failure.advice);
        } catch (const OutOfMemory& error) {
            complaint = fmt::format("M{:c}{}", int(error.fault()), error.what());
        } catch (const Error& error) {
            complaint = fmt::format("E{:c}{}", int(error.fault()), error.what());
        } catch (const std::bad_alloc&) {
            complaint = fmt::format("M{:c}out of memory", int(Fault::machine));
        } catch (const std::exception& error) {
            complaint = fmt::format("E{:c}{}", int(Fault::machine), error.what());
        }
        check(complaint.empty() ? nullptr : &complaint);
        --depth_;
    } catch (const Complaint& complaint) {
        if (depth_-- > complaint.depth) throw;
        const std::string& text = complaint.text;
        if (text[0] == 'F') throw failure_in(text);
        if (text[0] == 'M') throw OutOfMemory(text.substr(2));
        throw Error(Fault(text[1]), text.substr(2));
    }
}

}  // namespace krylite
