// Libraries that few programs need are linked to modules, which lie beside Krylite's library and load on first use.
#pragma once

namespace krylite {

/// The address of `symbol` in the module `file`, which then stays loaded. Throws if either is missing.
void* module_symbol(const char* file, const char* symbol);

}  // namespace krylite
