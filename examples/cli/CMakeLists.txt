find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(Iconv REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_library(SEPARA_CSV_LIBRARY csv REQUIRED)
find_library(SEPARA_UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(SEPARA_CSV_HEADERS csv.h REQUIRED)
find_path(SEPARA_UTF8PROC_HEADERS utf8proc.h REQUIRED)

# The reading code stands alone, so that the fuzzer builds without the models.
add_library(separa_cli_csv STATIC csv/table.cpp csv/suspects.cpp)
target_include_directories(separa_cli_csv PUBLIC .)
target_include_directories(separa_cli_csv SYSTEM PUBLIC ${SEPARA_CSV_HEADERS} ${SEPARA_UTF8PROC_HEADERS})
target_link_libraries(separa_cli_csv PUBLIC separa::separa ${SEPARA_CSV_LIBRARY} ${SEPARA_UTF8PROC_LIBRARY} FastFloat::fast_float
                      Iconv::Iconv ZLIB::ZLIB)

# Reading the library's headers takes longer than most of these sources, so each target compiles its own as one.
add_library(separa_cli_once OBJECT plots.cpp overview.cpp coefficients.cpp analyze.cpp arguments.cpp main.cpp
            printing.cpp export.cpp report/page.cpp)
target_link_libraries(separa_cli_once PUBLIC separa_cli_csv separa::compiled nlohmann_json::nlohmann_json CLI11::CLI11
                      Threads::Threads)
target_compile_definitions(separa_cli_once PUBLIC SEPARA_COMMAND_VERSION="${PROJECT_VERSION}")
target_compile_options(separa_cli_once PRIVATE ${separa_unoptimized})  # It has no work for each row.

add_executable(separa_cli fitting.cpp applying.cpp validation.cpp checks.cpp model_file.cpp scorecard.cpp apply.cpp
               dataset.cpp)
target_link_libraries(separa_cli PRIVATE separa_cli_once)
separa_link_compiled(separa_cli)
set_target_properties(separa_cli PROPERTIES OUTPUT_NAME separa)
set_target_properties(separa_cli separa_cli_once PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # GCC vectorizes the reader's byte scan only at -O3.
  target_compile_options(separa_cli_csv PRIVATE $<$<CONFIG:Release>:-O3>)
endif()

if(SEPARA_INSTALL)
  install(TARGETS separa_cli)
endif()
