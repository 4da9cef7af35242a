# cmake -S . -B build -DCMAKE_C_COMPILER=targetdp-cc                          for the CPU
# cmake -S . -B build -DCMAKE_C_COMPILER=targetdp-cc -DTARGETDP_TARGET=cuda   for a GPU
# cmake --build build && ctest --test-dir build                               builds and runs the examples

cmake_minimum_required(VERSION 3.16)

# C is the only language, for a GPU too: targetdp-cc calls nvcc itself.
project(targetdp-examples LANGUAGES C)

set(TARGETDP_TARGET cpu CACHE STRING "Where kernels run: cpu, cuda, unified or check")

# The link takes the target from its objects.
add_compile_options(--target=${TARGETDP_TARGET} -Wall -Wextra)

enable_testing()
foreach(program scale own-reduction lattice-boltzmann matrix-multiply sparse-product jacobi window-minimum data-region)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE m)
  add_test(NAME ${program} COMMAND ${program})
endforeach()
