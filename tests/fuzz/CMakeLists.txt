add_executable(fuzz_load load.cpp)
target_link_libraries(fuzz_load PRIVATE separa_test_support)
target_link_options(fuzz_load PRIVATE -fsanitize=fuzzer)
