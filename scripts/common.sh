# What the scripts share. Everything here writes to standard error, which leaves standard output to results.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_packages=(g++ cmake ninja-build libeigen3-dev libfmt-dev libyaml-cpp-dev libcli11-dev nlohmann-json3-dev
    libarchive-dev)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc)}

# Installs those of the named Debian or Ubuntu packages that are missing. Other systems are left to CMake's checks.
install_missing() {
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "error: as root, first run: apt-get install ${missing[*]}" >&2
            exit 3
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    # One unreachable source fails the update, though the packages may not come from it.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

install_for_solving() {
    install_missing "${build_packages[@]}"
}

# Also installs any packages that are named.
install_for_testing() {
    install_missing "${build_packages[@]}" "$@"
    # Catch2 3 has another package name than Catch2 2.
    if apt-cache show libcatch2-dev &>/dev/null; then install_missing libcatch2-dev; else install_missing catch2; fi
}

# Runs CMake in the source folder, where the presets are.
run_cmake() {
    (cd "$root" && cmake "$@") >&2
}
