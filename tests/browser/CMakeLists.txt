# Debian's python3-selenium belongs to the system's Python, which need not be first on the PATH.
find_program(SEPARA_SELENIUM_PYTHON python3 HINTS /usr/bin)

add_custom_target(separa_playground ALL DEPENDS playground/playground.html)
file(GLOB page CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/examples/playground/*")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/*.hpp")
add_custom_command(OUTPUT playground/playground.html DEPENDS ${page} ${headers} VERBATIM
                   COMMAND "${PROJECT_SOURCE_DIR}/examples/playground/build.sh" playground)

set(programs "SEPARA_COMMAND=$<TARGET_FILE:separa_cli>"
             "SEPARA_PLAYGROUND=${CMAKE_CURRENT_BINARY_DIR}/playground/playground.html")
foreach(topic playground report)
  separa_add_test(browser/${topic} browser "${SEPARA_SELENIUM_PYTHON}" -B -m unittest test_${topic})
  set_tests_properties(browser/${topic} PROPERTIES WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                       ENVIRONMENT "${programs}")
endforeach()
