// Preconditioned MINRES (Paige and Saunders, 1975), for a Hermitian A and a definite M.
//
// Lanczos vectors u and directions w are kept unnormalised, and x and r are updated one step late, so one pass does
// all the work. A step moves 14 vectors and the diagonal besides A when M is diagonal, and 17 besides A and M
// otherwise.
#include "solvers/krylov/method.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// Inner products of the next Lanczos vector u, of z = M u, and of the residual r before the step.
struct LanczosSums {
    double rr, ru, uu, uz;
};

template <class T>
struct MinresScalars {
    Dots<T> of_q{}, of_z{};
    LanczosSums sums{};
    /// 1 / (r . M r) at the start. M's inner products are taken in this unit, which cancels the size and sign of M.
    double unit = 0;
    double inverse_beta = 1;
    double older_u_share = 0;  ///< beta over the beta before it
    double largest = 0;        ///< among the entries of the tridiagonal matrix

    // Its QR factorisation: the last rotation, and what the rotations have made of the next column and of the load.
    double cosine = -1, sine = 0;
    double above = 0, two_above = 0, load = 1;
    double inverse_pivot = 0, older_inverse_pivot = 0;

    // What the last step left undone: x += owed_to_x w, and r = kept r - owed u.
    double owed = 0, owed_to_x = 0, kept = 1;
    int newer = 0;  ///< which of each pair of vectors is the newer

    [[nodiscard]] KRYLITE_INLINE double alpha() const {
        return real_part(of_q.uy) * unit * inverse_beta * inverse_beta;
    }
    [[nodiscard]] KRYLITE_INLINE double w_share() const { return (cosine * above + sine * alpha()) * inverse_pivot; }
    [[nodiscard]] KRYLITE_INLINE double older_w_share() const { return two_above * older_inverse_pivot; }

    KRYLITE_INLINE void end_step(Progress& progress) {
        const double beta = std::sqrt(greater(sums.uz * unit, 0.0));
        const double diagonal = sine * above - cosine * alpha();
        const double pivot = std::hypot(diagonal, beta);
        largest = greater(largest, greater(std::fabs(alpha()), beta));
        // A step that would divide by zero is not taken, so x stays sound.
        if (!is_finite(pivot) || pivot <= epsilon<T> * largest) {
            owed = 0;
            owed_to_x = 0;
            progress.record(sums.rr);
            if (!is_finite(unit) || sums.uz * unit < 0) progress.halt(indefinite);
            progress.halt(is_finite(pivot) ? broke_down : blew_up);
            return;
        }
        rotate(diagonal, beta, pivot);
        progress.record(greater(kept * kept * sums.rr - 2 * kept * owed * sums.ru + owed * owed * sums.uu, 0.0));
        // If u itself vanished, so did the residual, and the goal was reached first.
        if (beta == 0) progress.halt(indefinite);
    }

    KRYLITE_INLINE void rotate(double diagonal, double beta, double pivot) {
        two_above = sine * beta;
        above = -cosine * beta;
        cosine = diagonal / pivot;
        sine = beta / pivot;
        owed = cosine * load / pivot;
        owed_to_x = owed;
        kept = sine * sine;
        load *= sine;
        older_inverse_pivot = inverse_pivot;
        inverse_pivot = 1 / pivot;
        older_u_share = beta * inverse_beta;
        inverse_beta = 1 / beta;
        newer = 1 - newer;
    }
};

/// The last two vectors of a three-term recurrence. Each new one takes the place of the older.
template <class T>
struct LastTwo {
    Vectors<T> even, odd;

    KRYLITE_INLINE T& operator()(int parity, Entry i) const { return *(parity == 0 ? &even[i] : &odd[i]); }
};

template <class T>
struct MinresVectors {
    Vectors<T> x, r, z, q;
    LastTwo<T> u, w;

    struct Advanced {
        T r, u;
    };
    /// Settles the step before, then forms the next w and u. `z_now` is M u, and q is A times that.
    KRYLITE_INLINE Advanced advance(const MinresScalars<T>& s, Entry i, T z_now) const {
        using R = Real<T>;
        const int older = 1 - s.newer;
        const T u_now = u(s.newer, i), w_now = w(s.newer, i);
        const T next_x = x[i] + R(s.owed_to_x) * w_now;
        const T next_r = R(s.kept) * r[i] - R(s.owed) * u_now;
        const T next_w = R(s.inverse_beta) * z_now - R(s.w_share()) * w_now - R(s.older_w_share()) * w(older, i);
        const T next_u = R(s.inverse_beta) * (q[i] - R(s.alpha()) * u_now) - R(s.older_u_share) * u(older, i);
        x[i] = next_x;
        w(older, i) = next_w;
        r[i] = next_r;
        u(older, i) = next_u;
        return {next_r, next_u};
    }
};

template <class T>
struct Minres : Recurrence<T, MinresScalars<T>> {
    using Scalars = MinresScalars<T>;
    using Work = MinresVectors<T>;
    using Recurrence<T, Scalars>::system;

    std::optional<Diagonal<T>> diagonal = system.m.as_diagonal();
    Work work;

    Minres(const Device& device, const System<T>& given, const MethodSettings& /*settings*/)
        : Recurrence<T, Scalars>(device, given),
          work{system.x,
               system.r,
               this->new_vector(device),
               this->new_vector(device),
               {this->new_vector(device), this->new_vector(device)},
               {this->new_vector(device), this->new_vector(device)}} {}

    void start(const Device& device) override {
        const Work v = work;
        system.m.apply(device, v.r, v.z);
        this->sum(
            device,
            [=] KRYLITE_FN(const Scalars&, Entry i) {
                v.x[i] = 0;
                v.u.odd[i] = 0;
                v.w.even[i] = 0;
                v.w.odd[i] = 0;
                v.u.even[i] = v.r[i];
                return real_part(inner(v.r[i], v.z[i]));
            },
            [] KRYLITE_FN(Scalars & s, Progress&, double rz) { s = {.unit = 1 / rz}; });
    }

    void step(const Device& device) override {
        system.a.apply_and_dot(device, work.z, work.q, {work.z, {}, this->into(&Scalars::of_q)});  // q = A z
        if (diagonal) {
            advance_and_scale(device, *diagonal);
        } else {
            advance_then_precondition(device);
        }
    }

    void finish(const Device& device) override {
        const Work v = work;
        this->for_each(device, [=] KRYLITE_FN(const Scalars& s, Entry i) {
            if (s.owed_to_x != 0) v.x[i] += Real<T>(s.owed_to_x) * v.w(s.newer, i);
        });
        this->update_scalars(device, [] KRYLITE_FN(Scalars & s, Progress&) { s.owed_to_x = 0; });
    }

    void advance_and_scale(const Device& device, Diagonal<T> m) {
        const Work v = work;
        this->sum(
            device,
            [=] KRYLITE_FN(const Scalars& s, Entry i) {
                const T d = m[i];
                const auto [r, u] = v.advance(s, i, d * v.u(s.newer, i));
                const T z = d * u;
                v.z[i] = z;
                return LanczosSums{squared(r), real_part(inner(r, u)), squared(u), real_part(inner(u, z))};
            },
            [] KRYLITE_FN(Scalars & s, Progress & progress, const LanczosSums& sums) {
                s.sums = sums;
                s.end_step(progress);
            });
    }

    /// M needs its input at a fixed address, so q takes a copy of the new u.
    void advance_then_precondition(const Device& device) {
        const Work v = work;
        this->sum(
            device,
            [=] KRYLITE_FN(const Scalars& s, Entry i) {
                const auto [r, u] = v.advance(s, i, v.z[i]);
                v.q[i] = u;
                return LanczosSums{squared(r), real_part(inner(r, u)), squared(u), 0};
            },
            [] KRYLITE_FN(Scalars & s, Progress&, const LanczosSums& sums) { s.sums = sums; });
        system.m.apply_and_dot(device, v.q, v.z, {v.q, {}, this->into(&Scalars::of_z)});
        this->update_scalars(device, [] KRYLITE_FN(Scalars & s, Progress & progress) {
            if (progress.stop != running) return;
            s.sums.uz = real_part(s.of_z.uy);
            s.end_step(progress);
        });
    }
};

}  // namespace

MethodKind minres_method() { return {.title = "MINRES", .needs_symmetry = true, .make = method_maker<Minres>}; }

}  // namespace krylite::KRYLITE_DEVICE
