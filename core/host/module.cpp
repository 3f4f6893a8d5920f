#include "core/module.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace krylite {

void* module_symbol(const char* file, const char* symbol) {
    void* module = dlopen(file, RTLD_NOW);
    void* address = module != nullptr ? dlsym(module, symbol) : nullptr;
    if (address == nullptr) throw machine_failure("cannot load {}, a part of Krylite: {}", file, dlerror());
    return address;
}

}  // namespace krylite
