# shellcheck shell=bash
# Sourced by the commands in this folder. It finds the tools, and builds in a folder that goes at exit.
#
#   TARGETDP_COMPILER   targetdp-cc; by default the newest that Cargo built, or else the one on PATH
#   TARGETDP_NVCC       nvcc; by default on PATH, under CUDA_HOME or in /usr/local/cuda
#   TARGETDP_GPU_ARCH   one architecture, such as sm_90; by default that of the GPU present

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

fail() {
  echo "${0##*/}: $*" >&2
  exit 2
}

# find_tool NAME: prints the path of a program of the CUDA toolkit.
find_tool() {
  PATH=$PATH:$(dirname "${TARGETDP_NVCC:-/}"):${CUDA_HOME:-/usr/local/cuda}/bin command -v "$1"
}

find_compiler() {
  local built newest=
  for built in "${CARGO_TARGET_DIR:-$repository/target}"/{debug,release}/targetdp-cc; do
    if [[ $built -nt $newest ]]; then newest=$built; fi
  done
  command -v "${TARGETDP_COMPILER:-${newest:-targetdp-cc}}"
}

TARGETDP_COMPILER=$(find_compiler) || fail "targetdp-cc was not found: build it, or set TARGETDP_COMPILER"
TARGETDP_NVCC=${TARGETDP_NVCC:-$(find_tool nvcc)} || fail "nvcc was not found: set TARGETDP_NVCC"
TARGETDP_COMPILER=$(realpath --no-symlinks "$TARGETDP_COMPILER")
export TARGETDP_COMPILER TARGETDP_NVCC

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The executor needs the shared CUDA runtime, and it costs a GPU nothing.
cuda_flags=(--target=cuda --cudart=shared -O2 -Wall -Wextra -Werror)

compile_for_cuda() { "$TARGETDP_COMPILER" "${cuda_flags[@]}" "$@" -lm; }

# build_benchmark VVL: makes $work/benchmark-VVL.
build_benchmark() {
  local folder=$repository/benches
  # nvcc compiles the twins as a whole program, which optimises best.
  [[ -e $work/twins.o ]] || "$TARGETDP_NVCC" -O3 -arch="${TARGETDP_GPU_ARCH:-native}" \
    -Xcompiler=-Wall,-Wextra,-Werror -c "$folder/gpu/twins.cu" -o "$work/twins.o"
  compile_for_cuda --vvl="$1" "$folder/gpu/main.c" "$folder/lattice/kernels.c" "$work/twins.o" -o "$work/benchmark-$1"
}
