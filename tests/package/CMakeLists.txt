# Header-only. `./dev matrix packages` builds the consumer on separa::compiled, which takes minutes.
set(ways installed archive subdirectory fetched pkg-config copied)
if(EXISTS /etc/debian_version)
  list(APPEND ways deb)
endif()
foreach(way IN LISTS ways)
  separa_add_test(package/${way} package bash "${CMAKE_CURRENT_SOURCE_DIR}/consume.sh" ${way})
  set_tests_properties(package/${way} PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
endforeach()
