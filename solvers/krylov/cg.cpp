// Preconditioned conjugate gradients (CG):
//
//     q = A p,    alpha = r.z / p.q,    r -= alpha q,    z = M r,    x += alpha p,    p = z + beta p,
//
// where beta is r.z over the r.z before it. Flexible CG has -alpha q.z in place of r.z there, which also holds for an
// M that varies.
//
// When M is diagonal, z = M r stands in for r as well. A step then moves ten vectors and the diagonal, besides A.
#include "solvers/krylov/method.hpp"
#include "solvers/krylov/spectrum.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// The alpha and beta of a solve's steps up to its first restart, from which the spectrum is estimated.
struct CoefficientLog {
    static constexpr int capacity = 2048;

    CgCoefficients* entries;
    int size;
    bool is_open;

    KRYLITE_INLINE void begin(Beginning beginning) {
        if (beginning == Beginning::first) size = 0;
        if (beginning != Beginning::resume) is_open = beginning == Beginning::first;
    }
    KRYLITE_INLINE void add(CgCoefficients step) {
        if (!is_open || size == capacity) return;
        entries[size] = step;
        ++size;
    }
};

template <class T>
struct CgScalars {
    Dots<T> of_q;             ///< uy = p . q
    Dots<T> of_z;             ///< uy = r . z, vy = q . z
    double last_pq, last_rz;  ///< from the step before
    double alpha;
    /// A run stops as soon as r is known, which is before x has taken its step. `finish` adds this times p.
    double pending_alpha;
    bool is_flexible;
    bool keeps_direction;  ///< this run goes on from the p of the last
    CoefficientLog log;

    [[nodiscard]] KRYLITE_INLINE double pq() const { return real_part(of_q.uy); }
    [[nodiscard]] KRYLITE_INLINE double rz() const { return real_part(of_z.uy); }
    /// A and M may be negative definite, but neither may change its sign.
    [[nodiscard]] KRYLITE_INLINE bool is_definite() const {
        // With no branch in it, the loops that call this can be vectorised.
        const int has_alpha = int(is_finite(rz() / pq())) * int(rz() != 0);
        const int sign_changes = int((pq() > 0) != (last_pq > 0)) + int((rz() > 0) != (last_rz > 0));
        const int is_later_step = int(last_pq != 0);
        return has_alpha > is_later_step * sign_changes;
    }
    [[nodiscard]] KRYLITE_INLINE double next_alpha() const { return is_definite() ? rz() / pq() : 0; }
    [[nodiscard]] KRYLITE_INLINE double beta() const {
        return (is_flexible ? -alpha * real_part(of_z.vy) : rz()) / last_rz;
    }

    KRYLITE_INLINE void begin(Beginning beginning) {
        keeps_direction = beginning == Beginning::resume;
        pending_alpha = 0;
        log.begin(beginning);
        if (keeps_direction) return;
        last_pq = 0;
        last_rz = 0;
    }

    KRYLITE_INLINE void end_step(Progress& progress, double rr) {
        if (!is_definite()) progress.halt(is_finite(pq()) ? indefinite : blew_up);
        progress.record(rr);
        alpha = next_alpha();
        pending_alpha = progress.stop == running ? 0 : alpha;
        log.add({alpha, last_rz != 0 ? rz() / last_rz : 0});
        last_pq = pq();
        last_rz = rz();
    }
};

struct ResidualSums {
    double rr, rz;
};

template <class T, bool Flexible>
struct ConjugateGradients : Recurrence<T, CgScalars<T>> {
    using Scalars = CgScalars<T>;
    using Recurrence<T, Scalars>::system;

    std::optional<Diagonal<T>> diagonal = system.m.as_diagonal();
    struct Work {
        Vectors<T> x, r, z, p, q;
    } work;
    Array<CgCoefficients> logs;

    ConjugateGradients(const Device& device, const System<T>& given, const MethodSettings& /*settings*/)
        : Recurrence<T, Scalars>(device, given),
          work{system.x, system.r, diagonal ? system.r : this->new_vector(device), this->new_vector(device),
               this->new_vector(device)},
          logs(device.array<CgCoefficients>(CoefficientLog::capacity * system.r.shape.columns)) {}

    void start(const Device& device) override {
        const Work v = work;
        const bool is_flexible = Flexible && !diagonal;
        const Scalars* first = this->scalars.data();
        CgCoefficients* log = logs.data();
        this->update_scalars(device, [=] KRYLITE_FN(Scalars & s, Progress & progress) {
            s.is_flexible = is_flexible;
            s.log.entries = log + (&s - first) * CoefficientLog::capacity;
            s.begin(progress.beginning);
        });
        // z may be r itself, so M r goes to q first.
        system.m.apply_and_dot(device, v.r, v.q, {v.r, {}, this->into(&Scalars::of_z)});
        this->for_each(device, [=] KRYLITE_FN(const Scalars& s, Entry i) {
            const T z = v.q[i];
            v.z[i] = z;
            v.p[i] = s.keeps_direction ? z + Real<T>(s.rz() / s.last_rz) * v.p[i] : z;
            v.x[i] = 0;
        });
    }

    void step(const Device& device) override {
        const Work v = work;
        system.a.apply_and_dot(device, v.p, v.q, {v.p, {}, this->into(&Scalars::of_q)});  // q = A p
        if (diagonal) {
            update_z(device, *diagonal);
        } else {
            update_r_and_z(device);
        }
        this->for_each(device, [=] KRYLITE_FN(const Scalars& s, Entry i) {
            const T p = v.p[i], z = v.z[i];
            v.x[i] += Real<T>(s.alpha) * p;
            v.p[i] = z + Real<T>(s.beta()) * p;
        });
    }

    void finish(const Device& device) override {
        const Work v = work;
        this->for_each(device,
                       [=] KRYLITE_FN(const Scalars& s, Entry i) { v.x[i] += Real<T>(s.pending_alpha) * v.p[i]; });
        this->update_scalars(device, [] KRYLITE_FN(Scalars & s, Progress&) { s.pending_alpha = 0; });
    }

    [[nodiscard]] std::optional<Spectrum> spectrum(const Device& device) const override {
        return spectrum_of_cg(device.download(logs.data(), device.read(this->scalars.data()).log.size));
    }

    /// r -= alpha q, then z = M r.
    void update_r_and_z(const Device& device) {
        const Work v = work;
        this->sum(
            device,
            [=] KRYLITE_FN(const Scalars& s, Entry i) {
                const T r = v.r[i] - Real<T>(s.next_alpha()) * v.q[i];
                v.r[i] = r;
                return squared(r);
            },
            [] KRYLITE_FN(Scalars & s, Progress & progress, double rr) { s.end_step(progress, rr); });
        system.m.apply_and_dot(device, v.r, v.z, {v.r, Flexible ? v.q : Vectors<T>{}, this->into(&Scalars::of_z)});
    }

    /// z -= alpha M q.
    void update_z(const Device& device, Diagonal<T> m) {
        const Work v = work;
        this->sum(
            device,
            [=] KRYLITE_FN(const Scalars& s, Entry i) {
                const T d = m[i];
                const T z = v.z[i] - Real<T>(s.next_alpha()) * (d * v.q[i]);
                v.z[i] = z;
                const T r = m.undo(z, d);
                return ResidualSums{squared(r), real_part(inner(r, z))};
            },
            [] KRYLITE_FN(Scalars & s, Progress & progress, const ResidualSums& sums) {
                s.end_step(progress, sums.rr);
                s.of_z.uy = sums.rz;
            });
    }
};

template <class T>
using Cg = ConjugateGradients<T, false>;
template <class T>
using FlexibleCg = ConjugateGradients<T, true>;

}  // namespace

MethodKind cg_method() {
    return {.title = "CG", .needs_symmetry = true, .minimizes_error = true, .resumes = true, .make = method_maker<Cg>};
}

MethodKind fcg_method() {
    return {.title = "flexible CG",
            .needs_symmetry = true,
            .minimizes_error = true,
            .is_flexible = true,
            .resumes = true,
            .make = method_maker<FlexibleCg>};
}

}  // namespace krylite::KRYLITE_DEVICE
