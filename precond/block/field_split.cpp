// Field split: block Jacobi or block Gauss-Seidel over the fields of a coupled system, with a preconditioner M_k of its
// own for each field's diagonal block.
//
//     additive:        y_k = M_k x_k
//     multiplicative:  y_k = M_k (x_k - sum of A_kj y_j over j < k)
//
// On several ranks each works on its own rows, as the factorisations do.
#include "core/algorithms.hpp"
#include "core/error.hpp"
#include "core/failure.hpp"
#include "precond/preconditioner.hpp"
#include "sparse/formats/storage.hpp"
#include "sparse/ordering/renumbering.hpp"
#include "sparse/row_writer.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

enum class Composition { additive, multiplicative };
constexpr Option composition_option{
    .key = "composition",
    .default_value = "additive",
    .words = "additive|multiplicative",
    .help = "field_split solves each field apart, or each after those before it; multiplicative is not symmetric"};
constexpr Option field_option{.key = "fields.N",
                              .kind = Option::Kind::part,
                              .default_value = "",
                              .help = "In field_split, the preconditioner of field N; its type is amg by default"};
constexpr Option fields_option{
    .key = "problem.fields",
    .kind = Option::Kind::path,
    .default_value = "",
    .help = "Each unknown's field, from 0, for field_split. Without it, each unknown of a node is a field"};

constexpr int most_fields = 64;

std::string name_of_field(int number) { return fmt::format("fields.{}", number); }

template <class T>
Array<Index> field_of_each_row(const SetupContext<T>& given) {
    const Device& device = given.device;
    const Index rows = given.matrix.a.rows;
    const auto table = given.data.tables.find(fields_option.key);
    if (table == given.data.tables.end()) {
        const int size = given.node_size();
        if (size == 1 && given.matrix.global_rows() > 1)
            throw bad_input("field_split needs {}, which within amg reaches only the finest level, or a {} above 1",
                            fields_option.key, given.options.key(block_size_option.key));
        given.choose(block_size_option, std::to_string(size));
        return tabulate<Index>(device, rows, [=] KRYLITE_FN(Index i) { return i % size; });
    }
    const double* number = table->second.view.data;
    const auto bad = find_first(device, rows, [=] KRYLITE_FN(Index i) {
        return !(number[i] >= 0 && number[i] < most_fields && number[i] == std::floor(number[i]));
    });
    if (bad) {
        throw bad_input("{} takes whole numbers from 0 to {}, but has {} in row {}", fields_option.key, most_fields - 1,
                        device.read(number + *bad), given.matrix.name_of(device, *bad));
    }
    return tabulate<Index>(device, rows, [=] KRYLITE_FN(Index i) { return Index(number[i]); });
}

/// These rows of A, with each entry in the column that new_column(old) gives, or dropped if that is negative.
template <class T, class NewColumn>
DeviceCsr<T> submatrix(const Device& device, const MatrixView<T>& a, const Array<Index>& rows, Index columns,
                       NewColumn new_column) {
    const Index* row = rows.data();
    return collect_rows<T>(device, Index(rows.size()), columns, [=] KRYLITE_FN(Index i, RowWriter<T> & writer) {
        writer.begin(i);
        for (Offset k = a.begin(row[i]), end = a.end(row[i]); k < end; ++k) {
            const Index j = new_column(a.column[k]);
            if (j >= 0) writer.add(a.value[k], j);
        }
    });
}

template <class T>
struct Field {
    Array<Index> rows;
    std::shared_ptr<Operator<T>> block;  ///< only if the preconditioner multiplies by it
    std::unique_ptr<Preconditioner<T>> m;
    Stored<T> coupling;  ///< its rows in the columns of the fields before it, if they count
    Block<T> x, y;
};

template <class T>
Field<T> make_field(const SetupContext<T>& given, const Array<Index>& fields, int number, bool is_coupled) {
    const Device device = given.device.alone();
    const MatrixView<T> a = given.matrix.a.view();
    const Index* field = fields.data();
    Field<T> made;
    made.rows = select_where(device, a.rows, [=] KRYLITE_FN(Index i) { return field[i] == number; });
    if (made.rows.empty()) return made;
    const auto count = Index(made.rows.size());
    const Index* row = made.rows.data();
    const Array<Index> places = device.array<Index>(a.rows);
    Index* place = places.data();
    device.for_each(count, [=] KRYLITE_FN(Index k) { place[row[k]] = k; });

    const auto within = [=] KRYLITE_FN(Index j) { return field[j] == number ? place[j] : -1; };
    SystemMatrix<T> block = diagonal_block_of(device, given.matrix, submatrix(device, a, made.rows, count, within));
    const Index* callers = given.matrix.callers_row.data();
    block.callers_row = tabulate<Index>(
        device, count, [=] KRYLITE_FN(Index k) { return callers != nullptr ? callers[row[k]] : row[k]; });

    const Surroundings around{device, given.options.child(name_of_field(number)), given.demands, given.log};
    // Multigrid has nothing to work from in the zero block of a saddle point.
    const auto if_auto = block.sizes.has_zero_diagonal ? PreconditionerType::jacobi : PreconditionerType::amg;
    if (traits_of(around.options, if_auto).borrows_matrix) made.block = store_for_part(device, block.a);
    block.product = made.block;
    UserData<Wide<T>> data = given.data.of_rows(device, made.rows);
    data.tables.erase(std::string(fields_option.key));
    // Several modes of the whole are mostly zero or alike within a scalar field, and would only swell its levels.
    for (Block<Wide<T>>* modes : {&data.null_space, &data.near_null_space}) {
        if (modes->view.shape.columns > 1 && block.node_size(device) == 1) *modes = {};
    }
    set_up<T>(made.m, {around, block, data}, if_auto);

    const auto before = [=] KRYLITE_FN(Index j) { return field[j] < number ? j : -1; };
    if (is_coupled) made.coupling = store_for_part(device, submatrix(device, a, made.rows, a.columns, before));
    return made;
}

template <class T>
struct FieldSplit : Preconditioner<T> {
    std::vector<Field<T>> fields;
    bool is_multiplicative = false;

    void reserve(const Device& device, int columns) override {
        for (Field<T>& field : fields) {
            field.m->reserve(device.alone(), columns);
            if (field.coupling) field.coupling->reserve(device, columns);
            field.x = device.block<T>({Index(field.rows.size()), columns});
            field.y = device.block<T>(field.x.view.shape);
        }
    }

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        // A format may multiply any entry of y by a zero of its padding, so none may be left undefined.
        if (is_multiplicative) for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) { y[i] = 0; });
        for (Field<T>& field : fields) {
            const Index* row = field.rows.data();
            const Vectors<T> x_k = field.x.view;
            const Vectors<T> y_k = field.y.view;
            if (field.coupling) {
                gather(device, row, x, y_k);
                field.coupling->apply_and_add(device, T(-1), y, T(1), y_k, x_k);
            } else {
                gather(device, row, x, x_k);
            }
            field.m->apply(device.alone(), x_k, y_k);
            for_each_entry(device, y_k.shape, [=] KRYLITE_FN(Entry i) { y[{row[i.row], i.column}] = y_k[i]; });
        }
    }
};

template <class T>
std::unique_ptr<Preconditioner<T>> make_field_split(const SetupContext<T>& given) {
    auto split = std::make_unique<FieldSplit<T>>();
    split->is_multiplicative = composition_option.choice<Composition>(given.options) == Composition::multiplicative;
    if (split->is_multiplicative && given.demands.must_be_definite) {
        throw Failure{Status::not_symmetric, "a multiplicative field split is not symmetric, as this method needs",
                      "Try solver.method=gmres, or an additive one."};
    }
    const Array<Index> fields = field_of_each_row(given);
    const Index* field = fields.data();
    const auto last = int(given.device.largest(fields.size(), [=] KRYLITE_FN(Offset i) { return double(field[i]); }));
    for (int number = 0; number <= last; ++number) {
        Field<T> made = make_field(given, fields, number, split->is_multiplicative && !split->fields.empty());
        if (made.m) split->fields.push_back(std::move(made));
    }
    split->reserve(given.device, 1);
    return split;
}

void adjust_traits(const Scope& options, PreconditionerTraits& traits) {
    if (composition_option.choice<Composition>(options) == Composition::multiplicative)
        traits.definite = Definite::never;
    for (const int number : options.numbers_under("fields"))
        traits.include(traits_of(options.child(name_of_field(number)), PreconditionerType::amg));
}

}  // namespace

PreconditionerKind field_split_preconditioner() {
    return {.options = {composition_option, block_size_option, field_option},
            .data = {fields_option},
            .make = [](const auto& given) { return make_field_split(given); },
            .traits = {.pacing = Pacing::one_by_one},
            .adjust_traits = adjust_traits};
}

}  // namespace krylite::KRYLITE_DEVICE
