#include "krylite/communicator.hpp"

#include <dlfcn.h>

#include "core/error.hpp"
#include "core/ranks.hpp"

namespace krylite {

Communicator::Communicator(const int* fortran_handle) {
    // MPI's own plug-ins look its names up globally.
    void* module = dlopen("libkrylite_mpi.so", RTLD_NOW | RTLD_GLOBAL);
    void* entry = module != nullptr ? dlsym(module, "krylite_mpi_ranks") : nullptr;
    if (entry == nullptr)
        throw machine_failure("this build of Krylite has no MPI, or MPI is not installed: {}", dlerror());
    ranks_.reset(reinterpret_cast<Ranks* (*)(const int*)>(entry)(fortran_handle));
    if (!ranks_) throw bad_input("MPI is not running, or that is not one of its communicators");
}

Communicator::Communicator(int fortran_handle) : Communicator(&fortran_handle) {}
Communicator Communicator::world() { return Communicator(nullptr); }
int Communicator::rank() const { return ranks_->rank; }
int Communicator::size() const { return ranks_->size; }

}  // namespace krylite
