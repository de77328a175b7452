include("${CMAKE_CURRENT_LIST_DIR}/separa-eigen.cmake")
if(separa_eigen_problem)
  set(separa_FOUND FALSE)
  set(separa_NOT_FOUND_MESSAGE "${separa_eigen_problem}")
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/separa-targets.cmake")

# An installed separa holds no binary: separa::compiled is built in the project that finds it.
if(CMAKE_CXX_COMPILER_LOADED AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.21 AND NOT TARGET separa::compiled)
  get_target_property(separa_include_dir separa::separa INTERFACE_INCLUDE_DIRECTORIES)
  include("${CMAKE_CURRENT_LIST_DIR}/separa-compiled.cmake")
endif()
