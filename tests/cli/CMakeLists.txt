if(SEPARA_BUILD_FUZZERS)
  add_executable(fuzz_csv fuzz_csv.cpp)
  target_link_libraries(fuzz_csv PRIVATE separa_cli_csv)
  target_link_options(fuzz_csv PRIVATE -fsanitize=fuzzer)
endif()

foreach(topic reading layouts instruments fitting judging advice cures answers applying exporting wine)
  # Only the wine files are not in the checkout.
  set(guard true)
  if(topic STREQUAL "wine")
    set(guard [[test -d "$SEPARA_DATA_DIR/wine-quality"]])
  endif()
  separa_add_test(cli/${topic} cli sh -c "${guard} || exit 77
                  exec python3 -B -m unittest test_${topic}")
  set_tests_properties(cli/${topic} PROPERTIES WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                       ENVIRONMENT "SEPARA_COMMAND=$<TARGET_FILE:separa_cli>")
endforeach()
