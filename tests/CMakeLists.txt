find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)

add_library(separa_test_support INTERFACE)
target_include_directories(separa_test_support INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(separa_test_support INTERFACE separa::separa nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(separa_test_support INTERFACE
  SEPARA_EXAMPLE_DATA="${SEPARA_EXAMPLE_DATA}" SEPARA_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

add_library(separa_catch_main OBJECT support/catch_main.cpp)
target_link_libraries(separa_catch_main PUBLIC Catch2::Catch2)
target_compile_options(separa_catch_main PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)

# Most of a test file's compile time goes into templates that every other file needs too,
# so the suite is compiled as two large sources.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
list(LENGTH sources source_count)
math(EXPR half "(${source_count} + 1) / 2")
add_executable(separa_tests ${sources})
target_link_libraries(separa_tests PRIVATE separa_test_support separa_catch_main)
set_target_properties(separa_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${half})

foreach(source IN LISTS sources)
  cmake_path(GET source STEM stem)
  file(RELATIVE_PATH name "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
  string(REPLACE _test.cpp "" name "unit/${name}")
  separa_add_test(${name} unit separa_tests --filenames-as-tags "[#${stem}]~[.]")
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "No tests ran")
endforeach()

add_subdirectory(build)
add_subdirectory(docs)
add_subdirectory(package)
