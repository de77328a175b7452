# Settings for the project's own programs. None of them reaches a user of separa::separa.
enable_testing()

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(NOT DEFINED CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
endif()

set(SEPARA_EXAMPLE_DATA "${PROJECT_SOURCE_DIR}/examples/data")

find_package(nlohmann_json 3.9 REQUIRED)
if(SEPARA_BUILD_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

# Links a program with separa::compiled. The linker keeps the first copy of each inline function, so the library's
# objects come first: its code then stays optimized in a program whose own sources are not.
function(separa_link_compiled target)
  target_link_libraries(${target} PRIVATE separa::compiled)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_link_options(${target} PRIVATE $<TARGET_OBJECTS:separa_compiled>)
  endif()
endfunction()

# For code that costs more time to optimize than it takes to run.
set(separa_unoptimized $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)

# Runs a command as a test. Exit status 77 is a skip, except under CI=true, where it fails.
function(separa_add_test name label)
  add_test(NAME "${name}" COMMAND ${ARGN})
  set_tests_properties("${name}" PROPERTIES LABELS "${label}")
  if(NOT "$ENV{CI}" STREQUAL "true")
    set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

# Runs a program on `ranks` MPI processes as a test. The time limit turns a deadlock into a failure.
function(separa_add_mpi_test name ranks target)
  separa_add_test("${name}" mpi "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} "$<TARGET_FILE:${target}>")
  # Open MPI: allow containers that run as root and more ranks than cores, and talk through shared memory only.
  set(open_mpi OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
               PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader)
  set_tests_properties("${name}" PROPERTIES TIMEOUT 120 ENVIRONMENT "${open_mpi}")
endfunction()
