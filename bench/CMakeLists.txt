# The goals are for a user's plain build. These options come last, so they win over the build type's.
add_compile_options(-O2 -DNDEBUG)

find_package(benchmark REQUIRED)
find_package(OpenMP COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(lapack REQUIRED IMPORTED_TARGET openblas lapacke)

function(separa_add_benchmarks target)
  add_executable(${target} main.cpp ${ARGN})
  target_link_libraries(${target} PRIVATE separa::separa benchmark::benchmark)
endfunction()

separa_add_benchmarks(separa_bench plain_eigen.cpp analysis.cpp models.cpp fixed_size.cpp one_row.cpp core.cpp)
target_link_libraries(separa_bench PRIVATE nlohmann_json::nlohmann_json PkgConfig::lapack)

if(OpenMP_CXX_FOUND)
  separa_add_benchmarks(separa_bench_threads threads.cpp)
  target_link_libraries(separa_bench_threads PRIVATE OpenMP::OpenMP_CXX)
endif()

if(SEPARA_BUILD_MPI)
  separa_add_benchmarks(separa_bench_mpi mpi.cpp)
  target_link_libraries(separa_bench_mpi PRIVATE MPI::MPI_CXX)
endif()

# What the scripts in compare/ load.
file(GLOB jobs CONFIGURE_DEPENDS compare/job_*.cpp)
add_library(bridge MODULE compare/bridge.cpp ${jobs})
target_link_libraries(bridge PRIVATE separa::separa)
set_target_properties(bridge PROPERTIES CXX_VISIBILITY_PRESET hidden)
