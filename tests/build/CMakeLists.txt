# Tests of the library under other people's build settings. Their programs are header-only.

function(add_build_test name label)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;OPTIONS")
  add_executable(separa_${name} ${name}.cpp ${arg_SOURCES})
  target_link_libraries(separa_${name} PRIVATE separa_test_support)
  target_compile_options(separa_${name} PRIVATE ${arg_OPTIONS})
  separa_add_test(build/${name} ${label} separa_${name})
endfunction()

add_build_test(smoke smoke OPTIONS ${SEPARA_TEST_OPTIONS})

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  return()
endif()

add_build_test(json_settings build OPTIONS -O0)
add_build_test(small_target build OPTIONS -O0 -fno-exceptions -fno-rtti)

# The four classical models build and pass with every module deleted.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/*.hpp")
add_custom_command(OUTPUT core/separa/lda.hpp DEPENDS core.py ${headers} VERBATIM
                   COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/core.py" --copy core)
add_executable(separa_without_modules smoke.cpp core/separa/lda.hpp)
target_include_directories(separa_without_modules PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/core")
target_link_libraries(separa_without_modules PRIVATE Eigen3::Eigen Threads::Threads)
target_compile_options(separa_without_modules PRIVATE -O0 -DWITHOUT_MODULES)
separa_add_test(build/without_modules build separa_without_modules)

# libc++ tells exceptions apart by the address of their type, so this also runs wherever the smoke test does.
if(NOT CMAKE_CROSSCOMPILING)
  add_library(separa_hidden_library SHARED shared_state.cpp)
  target_link_libraries(separa_hidden_library PRIVATE separa_test_support)
  add_build_test(shared_state smoke)
  target_link_libraries(separa_shared_state PRIVATE separa_hidden_library)
  set_target_properties(separa_hidden_library separa_shared_state PROPERTIES CXX_VISIBILITY_PRESET hidden
                        VISIBILITY_INLINES_HIDDEN ON)
  add_dependencies(separa_smoke separa_shared_state)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # At -O0 nothing is inlined, so each file also runs functions that the other one compiled.
  add_build_test(mixed_flags build SOURCES mixed_flags_avx2.cpp OPTIONS -O0 -DEIGEN_MAX_ALIGN_BYTES=64)
  set_source_files_properties(mixed_flags_avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
endif()

find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND AND NOT CMAKE_CXX_FLAGS_RELEASE MATCHES openmp)
  add_library(separa_with_openmp OBJECT mixed_openmp.cpp)
  target_link_libraries(separa_with_openmp PRIVATE separa_test_support OpenMP::OpenMP_CXX)
  target_compile_options(separa_with_openmp PRIVATE -O0)
  add_build_test(mixed_openmp build OPTIONS -O0)
  add_dependencies(separa_mixed_openmp separa_with_openmp)
  target_link_options(separa_mixed_openmp PRIVATE $<TARGET_OBJECTS:separa_with_openmp>)
  set_property(TARGET separa_mixed_openmp PROPERTY LINK_DEPENDS $<TARGET_OBJECTS:separa_with_openmp>)
  target_link_libraries(separa_mixed_openmp PRIVATE ${OpenMP_CXX_LIBRARIES})
endif()

set(compile "${CMAKE_CXX_COMPILER}" -std=c++17 "-I${PROJECT_SOURCE_DIR}/include"
    "-I$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")

# The script's other flags must differ from this build's, and it needs GNU's linker and standard library.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_CROSSCOMPILING
   AND NOT " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES " -[mf]" AND NOT SEPARA_TEST_HEADER_ONLY)
  separa_add_test(build/flags build bash "${CMAKE_CURRENT_SOURCE_DIR}/flags.sh" "$<TARGET_FILE:separa_compiled>" ${compile})
endif()

set(check_syntax ${compile} -fsyntax-only)

# Each misuse must fail to compile, with the sentence that follows its `#if`.
set(misuse "${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${misuse}")
file(STRINGS "${misuse}" cases REGEX "^#ifdef ")
foreach(case IN LISTS cases)
  string(REGEX MATCH "^#ifdef ([A-Z_]+) +// (.+)" case "${case}")
  string(TOLOWER "build/misuse/${CMAKE_MATCH_1}" name)
  separa_add_test(${name} build ${check_syntax} -D${CMAKE_MATCH_1} "${misuse}")
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "static.assert[^\n]*${CMAKE_MATCH_2}")
endforeach()

# Every header compiles alone. That takes minutes, so it is left to `./dev matrix headers`.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include"
     "${PROJECT_SOURCE_DIR}/include/*.hpp")
add_library(separa_headers_alone OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(separa_headers_alone PRIVATE separa::separa nlohmann_json::nlohmann_json)
if(SEPARA_BUILD_MPI)
  target_link_libraries(separa_headers_alone PRIVATE MPI::MPI_CXX)
else()
  list(FILTER headers EXCLUDE REGEX /mpi)
endif()
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(separa_headers_alone PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp")
endforeach()

if(NOT CMAKE_CROSSCOMPILING)
  list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>\n" OUTPUT_VARIABLE includes)
  list(FILTER includes EXCLUDE REGEX /mpi)
  string(JOIN "" includes ${includes})
  file(CONFIGURE OUTPUT every_header.hpp CONTENT "${includes}")
  separa_add_test(build/macros build ${check_syntax} "-I${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/macros.cpp")
endif()

separa_add_test(build/misuse/narrow_index build ${check_syntax} -DEIGEN_DEFAULT_DENSE_INDEX_TYPE=int "${misuse}")
set_tests_properties(build/misuse/narrow_index PROPERTIES PASS_REGULAR_EXPRESSION "separa: Eigen's index must be")
