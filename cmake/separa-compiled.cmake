# Defines separa::compiled from the sources in separa_include_dir, for this project and for its installed package.
# It takes the flags of the build that it is part of, and is built only if something links it.
cmake_policy(VERSION 3.21)

file(GLOB separa_sources CONFIGURE_DEPENDS "${separa_include_dir}/separa/compiled/*.cpp")
add_library(separa_compiled STATIC EXCLUDE_FROM_ALL ${separa_sources})
add_library(separa::compiled ALIAS separa_compiled)
target_link_libraries(separa_compiled PUBLIC separa::separa)
target_compile_definitions(separa_compiled PUBLIC SEPARA_COMPILED)

# So that it can go into a shared library.
get_property(separa_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(separa_shared_libraries AND NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)
  set_target_properties(separa_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

# Saving and loading are compiled too if the project has nlohmann/json. It may get that after separa, so this waits
# for the end of its top folder.
function(separa_compile_json)
  if(TARGET nlohmann_json::nlohmann_json)
    target_link_libraries(separa_compiled PRIVATE nlohmann_json::nlohmann_json)
    target_compile_definitions(separa_compiled PUBLIC SEPARA_COMPILED_JSON)
  endif()
endfunction()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL separa_compile_json)
