# shellcheck shell=bash
# What the scripts in this folder share. Sourcing it moves to the project's root.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so the counterparts of these must be installed already: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_from_conda_forge() {
  local prefix=$1
  shift
  if command -v micromamba >/dev/null; then
    echo "Installing in $prefix: $*"
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@"
  else
    echo "There is no micromamba to install $*: what needs that will be skipped." >&2
  fi
}

# Puts a CUDA program on the PATH: the toolkit's, or else one from the named conda-forge packages.
provide_cuda_program() {
  local program=$1 prefix=$PWD/build/tools/$1
  shift
  PATH=$PATH:/usr/local/cuda/bin:$prefix/bin
  command -v "$program" >/dev/null || install_from_conda_forge "$prefix" "$@"
}

provide_nvcc() {
  provide_cuda_program nvcc cuda-nvcc-impl=13.0 cuda-cudart-dev=13.0
}

# Debian's hipcc knows only gfx90a. Clang 22 builds for the later cards, with ROCm's device libraries.
provide_hip_compilers() {
  install_packages hipcc clang-22 lld-22 clang-tools-22
  export HEDDLE_ROCM_LIBRARIES=$PWD/build/tools/rocm/lib/amdgcn/bitcode
  [[ -d $HEDDLE_ROCM_LIBRARIES ]] ||
    install_from_conda_forge "$PWD/build/tools/rocm" --no-deps rocm-device-libs=6.4.3
}

provide_test_tools() {
  provide_nvcc
  provide_cuda_program cuobjdump cuda-cuobjdump=13.0
  provide_hip_compilers
  install_packages git patch dpkg-dev file locales chromium libclang-rt-19-dev \
    libopenmpi-dev openmpi-bin python3-numpy mypy
}

build=build

# Installs what the build needs and configures $build. The arguments go to CMake.
configure() {
  install_packages cmake ninja-build make g++ ccache lld python3 clang-19 libclang-19-dev \
    libclang-cpp19-dev llvm-19-dev libisl-dev libgmp-dev libfmt-dev libboost-context-dev \
    libgtest-dev libgmock-dev
  local options=()
  if [[ ! -f $build/CMakeCache.txt ]]; then
    options+=(-G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2)
    command -v ccache >/dev/null && options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
    command -v ld.lld >/dev/null && options+=(-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld)
  fi
  cmake -S . -B "$build" --log-level=WARNING "${options[@]}" "$@"
}
