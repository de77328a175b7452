add_compile_definitions(SEPARA_EXAMPLE_DATA="${SEPARA_EXAMPLE_DATA}")

find_package(ZLIB REQUIRED)
set(SEPARA_FASHION_MNIST /usr/share/datasets/fashion-mnist CACHE PATH "The folder of Fashion-MNIST's four .gz files")

# Most examples spend most of their compile time on separa.hpp, so the tests read it once for them all.
if(SEPARA_BUILD_TESTS)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(example_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
  target_link_libraries(example_headers PRIVATE separa::compiled)
  target_compile_options(example_headers PRIVATE ${separa_unoptimized})
  target_precompile_headers(example_headers PRIVATE <separa/separa.hpp>)
endif()

# Each source here and in guide/ is one program: foo.cpp is the target example_foo and the file examples/foo.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp guide/*.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "\\.cpp$" "" name "${source}")
  string(MAKE_C_IDENTIFIER "example_${name}" target)
  if(name STREQUAL "cluster" AND NOT SEPARA_BUILD_MPI)
    continue()
  endif()

  cmake_path(GET name FILENAME file)
  cmake_path(GET name PARENT_PATH folder)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE nlohmann_json::nlohmann_json)
  separa_link_compiled(${target})
  target_include_directories(${target} PRIVATE .)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file}
                        RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  target_compile_options(${target} PRIVATE ${separa_unoptimized})
  file(STRINGS ${source} includes_all REGEX "<separa/separa.hpp>")
  if(SEPARA_BUILD_TESTS AND includes_all AND NOT name MATCHES "cluster|eigenfaces")
    target_precompile_headers(${target} REUSE_FROM example_headers)
  endif()

  if(name STREQUAL "cluster")
    target_link_libraries(${target} PRIVATE MPI::MPI_CXX)
    separa_add_mpi_test(example/${name} 3 ${target})
  elseif(name STREQUAL "eigenfaces")
    target_link_libraries(${target} PRIVATE ZLIB::ZLIB)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O1>)  # 70,000 images
    separa_add_test(example/${name} example sh -c [[test -d "$1" || exit 77
                    exec "$0" "$1"]] "$<TARGET_FILE:${target}>" "${SEPARA_FASHION_MNIST}")
  elseif(name MATCHES "^wine")
    separa_add_test(example/${name} example sh -c [[test -d "$SEPARA_DATA_DIR/wine-quality" || exit 77
                    exec "$0" "$SEPARA_DATA_DIR/wine-quality"]] "$<TARGET_FILE:${target}>")
  else()
    separa_add_test(example/${name} example ${target})
  endif()
endforeach()
