// Restarted GMRES, for a matrix that already includes its preconditioner. Flexible GMRES applies M itself, and keeps
// each M u, from which it builds x.
//
// Every basis vector gets two passes of classical Gram-Schmidt, but its second is delayed until the next vector's
// first, so a step reads the basis twice and not four times. Step j starts with u, which has had one pass:
//
//     w = A u,    a = Q^H u,    c = Q^H w,    q_j = (u - Q a) / length,    next u = (w - Q c - q_j c_j) / length
//
// The search direction is u / length = q_j + Q a / length. It is the one that A was applied to, so the Arnoldi
// relation is exact with no correction of w. Column j of H is known at once, and is refined by the next step's a.
#include "solvers/krylov/basis.hpp"
#include "solvers/krylov/hessenberg.hpp"
#include "solvers/krylov/method.hpp"
#include "solvers/krylov/spectrum.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Option restart_option{.key = "restart",
                                .kind = Option::Kind::integer,
                                .default_value = "30",
                                .low = 1,
                                .high = 5000,
                                .help = "Steps of GMRES between restarts; each keeps one vector"};

/// No basis has more vectors than the system has rows.
int restart_for(const MethodSettings& settings) {
    const int wanted = settings.options ? restart_option.integer(*settings.options) : settings.steps;
    return int(greater<Offset>(1, lesser<Offset>(wanted, settings.global_rows)));
}

template <class T>
struct GmresScalars {
    using W = Wide<T>;

    Basis<T> basis;
    Hessenberg<W> h;
    W* second_passes;    ///< a / length of each step, laid out like H
    T* orthonormal;      ///< Q
    T* preconditioned;   ///< M u / length of each step, laid out like Q; null unless flexible
    W* first_entries;    ///< the first run of a solve has an H to itself, for the spectrum
    W* later_entries;    ///< the H of the runs after it
    int first_size = 0;  ///< the columns of the first H
    double inverse_length = 0;
    W c_j = 0;  ///< q_j . w

    /// Completes column j - 1 of H from a, and begins column j from c. The basis's weights hold both, and then u . u
    /// and u . w. False if u was nothing but rounding errors.
    KRYLITE_INLINE bool take_projections() {
        const int j = basis.size;
        const Pair<W>* __restrict dot = basis.weights;
        const double uu = real_part(dot[j].u);
        // Q is orthonormal, so the length of u - Q a and its product with w need no pass of their own.
        double length_squared = uu;
        W qw = dot[j].w;
        KRYLITE_UNROLL(4)
        for (int k = 0; k < j; ++k) {
            length_squared -= squared(dot[k].u);
            qw -= conjugate(dot[k].u) * dot[k].w;
        }
        if (!(length_squared > 1e-3 * uu)) return false;
        const double length = std::sqrt(length_squared);
        inverse_length = 1 / length;
        c_j = qw / length;

        W* __restrict previous = h.column(j > 0 ? j - 1 : 0);
        W* __restrict current = h.column(j);
        W* __restrict second_pass = second_passes + h.start(j);
        KRYLITE_UNROLL(4)
        for (int k = 0; k < j; ++k) {
            previous[k] += dot[k].u;
            current[k] = dot[k].w * inverse_length;
            second_pass[k] = dot[k].u * inverse_length;
        }
        current[j] = c_j * inverse_length;
        if (j > 0) previous[j] = length;
        if (j == 0) h.first_norm = length;
        return true;
    }

    KRYLITE_INLINE void end_projection(Progress& progress) {
        if (!take_projections() || (basis.size > 0 && !h.rotate(basis.size - 1))) progress.halt(broke_down);
    }

    /// The weights of the basis that give the best combination of the search directions.
    KRYLITE_INLINE void choose_weights() {
        if (h.entries == first_entries) first_size = basis.size;
        if (preconditioned != nullptr) basis.data = preconditioned;
        h.solve(basis.size);
        for (int k = 0; k < basis.size; ++k) {
            W weight = h.rotation[k].solved;
            KRYLITE_UNROLL(4)
            for (int j = k + 1; j < basis.size && preconditioned == nullptr; ++j)
                weight += second_passes[h.start(j) + k] * h.rotation[j].solved;
            basis.weights[k] = {weight, W(0)};
        }
    }
};

template <class T, bool Flexible>
struct Arnoldi : Recurrence<T, GmresScalars<T>> {
    using W = Wide<T>;
    using Scalars = GmresScalars<T>;
    using Recurrence<T, Scalars>::system;

    int restart;
    std::vector<std::shared_ptr<void>> memory;  ///< that the scalars point into
    Vectors<T> z;                               ///< M u, if flexible

    Arnoldi(const Device& device, const System<T>& given, const MethodSettings& settings)
        : Recurrence<T, Scalars>(device, given),
          restart(restart_for(settings)),
          z(Flexible ? this->new_vector(device) : Vectors<T>{}) {
        const Shape shape = system.r.shape;
        const double basis_bytes = double(stride_for(shape.rows)) * restart * shape.columns * sizeof(T);
        device.require(basis_bytes * (Flexible ? 2 : 1), "the basis of GMRES (try a lower solver.restart)");
        for (int c = 0; c < shape.columns; ++c) {
            const Scalars fresh = new_scalars(device);
            device.copy(this->scalars.data() + c, &fresh, 1);
        }
    }

    Scalars new_scalars(const Device& device) {
        const Offset stride = stride_for(system.r.shape.rows);
        const Offset packed = Hessenberg<W>::start(restart);
        Scalars s{};
        s.basis.stride = stride;
        s.basis.weights = take<Pair<W>>(device, restart + 1);
        s.basis.scratch = take<Pair<W>>(device, Offset{restart + 1} * basis_scratch);
        s.h.rotated = take<W>(device, packed);
        s.h.rotation = take<typename Hessenberg<W>::Rotation>(device, restart);
        s.h.noise = 100 * epsilon<T>;
        s.second_passes = take<W>(device, packed);
        s.orthonormal = take<T>(device, stride * restart);
        if (Flexible) s.preconditioned = take<T>(device, stride * restart);
        s.first_entries = take<W>(device, packed);
        s.later_entries = take<W>(device, packed);
        return s;
    }

    template <class Element>
    Element* take(const Device& device, Offset count) {
        return static_cast<Element*>(memory.emplace_back(device.allocate(count * sizeof(Element))).get());
    }

    [[nodiscard]] int cycle_length() const override { return restart; }

    void start(const Device& device) override {
        this->update_scalars(device, [] KRYLITE_FN(Scalars & s, Progress & progress) {
            s.basis.data = s.orthonormal;
            s.basis.size = 0;
            s.h.entries = progress.beginning == Beginning::first ? s.first_entries : s.later_entries;
        });
    }

    // u starts as r and stays in its place. x is not needed until the end, so it holds w.
    void step(const Device& device) override {
        if (Flexible) system.m.apply(device, system.r, z);
        system.a.apply(device, Flexible ? z : system.r, system.x);  // w = A u
        project_on_basis(device, system.r, system.x);
        extend_basis(device, system.r, system.x);
    }

    /// a = Q^H u and c = Q^H w, in one pass over Q.
    void project_on_basis(const Device& device, Vectors<T> u, Vectors<T> w) {
        const bool is_distributed = device.ranks != nullptr;
        project(device, this->scalars.data(), u, w,
                this->with_scalars([=] KRYLITE_FN(Scalars & s, Progress & progress) {
                    if (!is_distributed) s.end_projection(progress);
                }));
        if (!is_distributed) return;
        for (const Scalars& s : device.download(this->scalars.data(), this->scalars.size()))
            sum_over_ranks(device, reinterpret_cast<double*>(s.basis.weights),
                           (s.basis.size + 1) * int(sizeof(Pair<W>) / 8));
        this->update_scalars(device, [] KRYLITE_FN(Scalars & s, Progress & progress) {
            if (progress.stop == running) s.end_projection(progress);
        });
    }

    /// q_j and the next u, in a second pass over Q. The norm of that u ends column j of H, and gives the residual's.
    void extend_basis(const Device& device, Vectors<T> u, Vectors<T> w) {
        const Vectors<T> m_u = z;
        combine<T>(
            device, u.shape, this->scalars.data(),
            [=] KRYLITE_FN(const Scalars& s, Entry i, Pair<T> along_basis) {
                const auto shrink = Real<T>(s.inverse_length);
                const T q = shrink * (u[i] - along_basis.u);
                const T next = shrink * (w[i] - along_basis.w - q * T(s.c_j));
                s.basis[s.basis.size][i.row] = q;
                if (Flexible) s.preconditioned[s.basis.size * s.basis.stride + i.row] = shrink * m_u[i];
                u[i] = next;
                return squared(next);
            },
            this->with_scalars([] KRYLITE_FN(Scalars & s, Progress & progress, double uu) {
                const int j = s.basis.size;
                s.h.column(j)[j + 1] = std::sqrt(uu);
                if (!s.h.rotate(j)) return progress.halt(is_finite(uu) ? broke_down : blew_up);
                ++s.basis.size;
                progress.record(squared(s.h.rotation[j].open));
            }));
    }

    void finish(const Device& device) override {
        const Vectors<T> x = system.x;
        this->update_scalars(device, [] KRYLITE_FN(Scalars & s, Progress&) { s.choose_weights(); });
        combine<T>(
            device, x.shape, this->scalars.data(),
            [=] KRYLITE_FN(const Scalars&, Entry i, Pair<T> combination) {
                x[i] = combination.u;
                return 0.0;
            },
            [] KRYLITE_FN(int, double) {});
        if (Flexible)
            this->update_scalars(device, [] KRYLITE_FN(Scalars & s, Progress&) { s.basis.data = s.orthonormal; });
    }

    [[nodiscard]] std::optional<Spectrum> spectrum(const Device& device) const override {
        const Scalars s = device.read(this->scalars.data());
        const int size = lesser(s.first_size, 200);  // the dense work grows as the cube
        const std::vector<W> entries = device.download(s.first_entries, Hessenberg<W>::start(size));
        return spectrum_of_arnoldi(std::vector<Complex<double>>(entries.begin(), entries.end()), size);
    }
};

template <class T>
using Gmres = Arnoldi<T, false>;
template <class T>
using FlexibleGmres = Arnoldi<T, true>;

}  // namespace

MethodKind gmres_method() {
    return {.title = "GMRES",
            .on_the_right = true,
            .options = {restart_option},
            .make = method_maker<Gmres>,
            .way_to_strengthen = "a larger solver.restart"};
}

MethodKind fgmres_method() {
    return {.title = "flexible GMRES",
            .is_flexible = true,
            .options = {restart_option},
            .make = method_maker<FlexibleGmres>,
            .way_to_strengthen = "a larger solver.restart"};
}

}  // namespace krylite::KRYLITE_DEVICE
