# shellcheck shell=bash
# Installs the Debian packages that a script needs. Prints on standard error only, and leaves standard input alone.

have_header() { [[ -e /usr/include/$1 || -e /usr/local/include/$1 ]]; }
have_command() { command -v "$1" >/dev/null; }

# Looks for what a package provides, so that a copy from elsewhere counts.
have_package() {
  case $1 in
    g++) have_command "${CXX:-g++}" ;;
    clang) have_command clang++ ;;
    ninja-build) have_command ninja ;;
    g++-aarch64-linux-gnu) have_command aarch64-linux-gnu-g++ ;;
    qemu-user-static) have_command qemu-aarch64-static ;;
    libcli11-dev) have_header CLI/CLI.hpp ;;
    libfmt-dev) have_header fmt/core.h ;;
    libgtest-dev) have_header gtest/gtest.h ;;
    libyaml-cpp-dev) have_header yaml-cpp/parser.h ;;
    nlohmann-json3-dev) have_header nlohmann/json.hpp ;;
    libclang-rt-dev) compgen -G "$(clang++ -print-resource-dir 2>/dev/null)/lib/*/libclang_rt.fuzzer*.a" >/dev/null ;;
    llvm) have_command llvm-symbolizer ;;
    python3-*) /usr/bin/python3 -c "import ${1#python3-}" 2>/dev/null ;;
    time) [[ -x /usr/bin/time ]] ;;
    util-linux) have_command setpriv ;;
    *) have_command "$1" ;;
  esac
}

install_packages() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120)
  have_command apt-get || return
  if ((EUID != 0)); then
    have_command sudo || return
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing $*"
  # One unreachable source fails the update, though the others may have all that we need.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "$@"
}

need_packages() {
  local package missing=()
  for package in "$@"; do
    have_package "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  # Steps of CI run side by side, and `apt-get update` does not wait for another apt.
  { flock 8 && install_packages "${missing[@]}" 8<&-; } >&2 </dev/null 8<"${BASH_SOURCE[0]}" ||
    fail "cannot install what is missing. On Debian or Ubuntu, run as root:
  apt-get install ${missing[*]}
Elsewhere, install the same under your system's names; docs/building.md shows how to use plain CMake."
}
