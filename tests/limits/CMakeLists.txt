# A program of its own, because it caps and measures its whole process.
add_executable(separa_limits limits.cpp)
target_link_libraries(separa_limits PRIVATE separa_test_support separa_catch_main)
target_compile_options(separa_limits PRIVATE ${SEPARA_TEST_OPTIONS})
separa_link_compiled(separa_limits)
separa_add_test(limits build separa_limits)
