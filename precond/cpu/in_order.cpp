#include "precond/cpu/in_order.hpp"

#include "sparse/algebra/permute.hpp"
#include "sparse/ordering/renumbering.hpp"

namespace krylite::on_cpu {

namespace {

template <class T>
class InOrder final : public Preconditioner<T> {
public:
    InOrder(const SetupContext<T>& given, const Array<Index>& order, MakePreconditioner<T> make)
        : order_(order), place_(inverse_of(given.device, order)), inner_(make(ordered(given))) {
        make_room(given.device, 1);
    }

    bool update_values(const SetupContext<T>& given) override { return inner_->update_values(ordered(given)); }
    [[nodiscard]] bool varies() const override { return inner_->varies(); }
    void reserve(const Device& device, int columns) override {
        make_room(device, columns);
        inner_->reserve(device, columns);
    }
    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        gather(device, order_.data(), x, in_.view);
        inner_->apply(device, in_.view, out_.view);
        gather<T>(device, place_.data(), out_.view, y);
    }

private:
    void make_room(const Device& device, int columns) {
        for (Block<T>* vector : {&in_, &out_}) *vector = device.block<T>({Index(order_.size()), columns});
    }

    [[nodiscard]] SetupContext<T> ordered(SetupContext<T> given) const {
        given.a = permute(given.device, given.a, order_, order_);
        return given;
    }

    Array<Index> order_, place_;
    std::unique_ptr<Preconditioner<T>> inner_;
    Block<T> in_, out_;
};

}  // namespace

template <class T>
std::unique_ptr<Preconditioner<T>> make_in_order(const SetupContext<T>& given, const Array<Index>& order,
                                                 MakePreconditioner<T> make) {
    return std::make_unique<InOrder<T>>(given, order, make);
}

#define INSTANTIATE(T)                                                                                     \
    template std::unique_ptr<Preconditioner<T>> make_in_order(const SetupContext<T>&, const Array<Index>&, \
                                                              MakePreconditioner<T>);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::on_cpu
