// BiCGSTAB (van der Vorst, 1992), for a matrix that already includes its preconditioner.
//
// The next rho comes from inner products taken with t, so x, r and p are updated in one pass. A step moves 17 vectors
// besides A twice.
#include "solvers/krylov/method.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct BicgstabScalars {
    using W = Wide<T>;

    Dots<T> of_v;  ///< uy = shadow . v
    Dots<T> of_t;  ///< uy = s . t, vy = shadow . t, vu = shadow . s
    W rho;

    // A step that would divide by zero is not taken, so a breakdown leaves x sound.
    [[nodiscard]] KRYLITE_INLINE W alpha() const { return finite_or_zero(rho / of_v.uy); }
    [[nodiscard]] KRYLITE_INLINE W omega() const { return finite_or_zero(conjugate(of_t.uy) / of_t.yy); }
    [[nodiscard]] KRYLITE_INLINE W next_rho() const { return of_t.vu - omega() * of_t.vy; }
    [[nodiscard]] KRYLITE_INLINE W beta() const { return finite_or_zero(next_rho() / rho * (alpha() / omega())); }

    struct Factors {
        T alpha, omega, beta;
    };
    [[nodiscard]] KRYLITE_INLINE Factors factors() const { return {T(alpha()), T(omega()), T(beta())}; }
};

template <class T>
struct Bicgstab : Recurrence<T, BicgstabScalars<T>> {
    using Scalars = BicgstabScalars<T>;
    using Factors = typename Scalars::Factors;
    using Recurrence<T, Scalars>::system;

    /// Between its two updates in a step, r holds the paper's s.
    struct Work {
        Vectors<T> x, r, shadow, p, v, t;
    } work;

    Bicgstab(const Device& device, const System<T>& given, const MethodSettings& /*settings*/)
        : Recurrence<T, Scalars>(device, given),
          work{system.x,
               system.r,
               this->new_vector(device),
               this->new_vector(device),
               this->new_vector(device),
               this->new_vector(device)} {}

    void start(const Device& device) override {
        const Work w = work;
        this->sum(
            device,
            [=] KRYLITE_FN(const Factors&, Entry i) {
                const T r = w.r[i];
                w.x[i] = 0;
                w.shadow[i] = r;
                w.p[i] = r;
                return squared(r);
            },
            [] KRYLITE_FN(Scalars & c, Progress&, double rr) { c.rho = rr; });
    }

    void step(const Device& device) override {
        const Work w = work;
        system.a.apply_and_dot(device, w.p, w.v, {w.shadow, {}, this->into(&Scalars::of_v)});  // v = A p
        this->for_each(device, [=] KRYLITE_FN(const Factors& c, Entry i) { w.r[i] -= c.alpha * w.v[i]; });
        system.a.apply_and_dot(device, w.r, w.t, {w.r, w.shadow, this->into(&Scalars::of_t)});  // t = A s
        this->sum(
            device,
            [=] KRYLITE_FN(const Factors& c, Entry i) {
                const T s = w.r[i], p = w.p[i], v = w.v[i];
                const T r = s - c.omega * w.t[i];
                w.x[i] += c.alpha * p + c.omega * s;
                w.p[i] = r + c.beta * (p - c.omega * v);
                w.r[i] = r;
                return squared(r);
            },
            [] KRYLITE_FN(Scalars & c, Progress & progress, double rr) {
                progress.record(rr);
                if (c.beta() == Wide<T>(0)) progress.halt(broke_down);
                c.rho = c.next_rho();
            });
    }
};

}  // namespace

MethodKind bicgstab_method() { return {.title = "BiCGSTAB", .on_the_right = true, .make = method_maker<Bicgstab>}; }

}  // namespace krylite::KRYLITE_DEVICE
