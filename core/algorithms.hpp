// Set-up steps that recur, built from the portable primitives.
#pragma once

#include <bit>
#include <optional>

#include "core/device.hpp"

namespace krylite::KRYLITE_DEVICE {

/// An array of make(0), make(1), ...
template <class T, class I, class Make>
Array<T> tabulate(const Device& device, I count, Make make, double walk = 0) {
    Array<T> result = device.array<T>(count);
    T* out = result.data();
    device.for_each(count, [=] KRYLITE_FN(I i) { out[i] = make(i); }, walk);
    return result;
}

struct Starts {
    Array<Offset> start;  ///< count + 1 positions
    Offset total;
};

/// Where each of `count` pieces of the given sizes starts.
template <class I, class Size>
Starts starts_of(const Device& device, I count, Size size, double walk = 0) {
    const Array<Offset> start = tabulate<Offset>(
        device, Offset(count) + 1, [=] KRYLITE_FN(Offset i) { return i < count ? Offset(size(I(i))) : Offset(0); },
        walk);
    return {start, device.scan(start.data(), count)};
}

/// The i for which keep(i) holds, in order.
template <class I, class Keep>
Array<I> select_where(const Device& device, I count, Keep keep) {
    const Starts kept = starts_of(device, count, keep);
    Array<I> result = device.array<I>(kept.total);
    const Offset* place = kept.start.data();
    I* out = result.data();
    device.for_each(count, [=] KRYLITE_FN(I i) {
        if (place[i + 1] > place[i]) out[place[i]] = i;
    });
    return result;
}

template <class I, class Test>
std::optional<I> find_first(const Device& device, I count, Test test, double walk = 0) {
    const double from_end =
        device.largest(count, [=] KRYLITE_FN(I i) { return test(i) ? double(count - i) : 0.0; }, walk);
    return from_end > 0 ? std::optional<I>(count - static_cast<I>(from_end)) : std::nullopt;
}

template <class I>
Array<I> counting(const Device& device, I count) {
    return tabulate<I>(device, count, [] KRYLITE_FN(I i) { return i; });
}

/// place[order[k]] = k.
template <class I>
Array<I> inverse_of(const Device& device, const Array<I>& order) {
    Array<I> place = device.array<I>(order.size());
    const I* in = order.data();
    I* out = place.data();
    device.for_each(I(order.size()), [=] KRYLITE_FN(I k) { out[in[k]] = k; });
    return place;
}

/// Sorts `keys`, none of which exceeds `most`, and returns where each came from.
template <class I = Index, class Key>
Array<I> sort_with_order(const Device& device, Array<Key>& keys, std::uint64_t most) {
    Array<I> order = counting(device, I(keys.size()));
    device.sort_by_key(keys, order, greater(1, int(std::bit_width(most))));
    return order;
}

template <class Body>
struct WithoutState {
    Body body;
    KRYLITE_ON_DEVICE auto operator()(char /*state*/, Entry i) const { return body(i); }
};

template <class Body>
void for_each_entry(const Device& device, Shape shape, Body body) {
    device.for_each_entry(shape, device.native.no_state(), WithoutState<Body>{body});
}

/// y += x.
template <class T>
void add_to(const Device& device, Vectors<T> y, Input<T> x) {
    for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) { y[i] += x[i]; });
}

/// results[column] = the sum of body(entry), in device memory.
template <class Sums, class Body>
void sum_entries(const Device& device, Shape shape, Members<Sums> results, Body body) {
    device.sum_entries(shape, device.native.no_state(), WithoutState<Body>{body},
                       [=] KRYLITE_FN(int column, const Sums& sums) { results[column] = sums; });
}

}  // namespace krylite::KRYLITE_DEVICE
