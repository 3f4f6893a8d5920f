# What the scripts share. Everything here writes to standard error, which leaves standard output to results.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_packages=(g++ cmake ninja-build libeigen3-dev libfmt-dev libyaml-cpp-dev libcli11-dev nlohmann-json3-dev
    libarchive-dev zlib1g-dev libopenmpi-dev openmpi-bin libmetis-dev libmuparser-dev)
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
    install_missing "${build_packages[@]}" gfortran pkg-config "$@"
    # Catch2 3 has another package name than Catch2 2.
    if apt-cache show libcatch2-dev &>/dev/null; then install_missing libcatch2-dev; else install_missing catch2; fi
}

# Makes the environment in which the Python package is built and tested, and sets `with_python` to CMake's arguments.
install_for_python() {
    install_missing python3-dev python3-venv
    python_environment=${XDG_CACHE_HOME:-$HOME/.cache}/krylite/python
    if ! "$python_environment/bin/python" -c 'import nanobind, scipy' 2>/dev/null; then
        echo "Installing nanobind, NumPy and SciPy into $python_environment" >&2
        python3 -m venv --clear "$python_environment"
        "$python_environment/bin/pip" install --quiet 'nanobind>=3,<4' numpy scipy >&2
    fi
    # shellcheck disable=SC2034
    with_python=(-DKRYLITE_PYTHON=ON "-DPython_EXECUTABLE=$python_environment/bin/python")
}

# Runs CMake in the source folder, where the presets are.
run_cmake() {
    (cd "$root" && cmake "$@") >&2
}
