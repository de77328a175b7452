# These tests run compilers on what the library exports, so they are hidden from the unit tests.
if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" OR NOT UNIX OR CMAKE_CROSSCOMPILING)
  return()
endif()

function(add_export_test name compiler)
  separa_add_test(export/${name} build separa_tests "[${name}]")
  set_tests_properties(export/${name} PROPERTIES ENVIRONMENT "SEPARA_EXPORT_COMPILER=${compiler}")
endfunction()

add_export_test(compiled "${CMAKE_CXX_COMPILER}")

if(SEPARA_BUILD_EXAMPLES)
  separa_add_test(export/spectra example sh -c [["$0" && "$1" -x c -std=c99 -Wall -Werror -I. "$2" -lm -o oil && ./oil <oil.txt]]
                  "$<TARGET_FILE:example_spectra>" "${CMAKE_CXX_COMPILER}" "${PROJECT_SOURCE_DIR}/examples/spectra.c")
endif()

# Debian: gcc-arm-none-eabi and libnewlib-arm-none-eabi.
find_program(SEPARA_ARM_COMPILER arm-none-eabi-gcc)
if(SEPARA_ARM_COMPILER)
  add_export_test(cortex_m4 "${SEPARA_ARM_COMPILER}")
endif()
