// A program and a shared library that both hide their symbols must still share one kernel path, one error
// handler and one Error type.
#include <cstring>
#include <separa/kernel/dispatch.hpp>
#include <separa/options.hpp>

#include "check.hpp"

extern "C" {
__attribute__((visibility("default"))) const char* library_path();
__attribute__((visibility("default"))) separa::ErrorHandler library_handler();
__attribute__((visibility("default"))) void library_fail();
}

#ifdef separa_hidden_library_EXPORTS
const char* library_path() { return separa::kernel::name(separa::kernel::active_path()); }
separa::ErrorHandler library_handler() { return separa::set_error_handler(nullptr); }
void library_fail() { separa::Shrinkage::fixed(2); }
#else
int main() {
  using build_test::require;
  using separa::kernel::Path;
  const Path slowest = separa::kernel::is_available(Path::baseline) ? Path::baseline : Path::portable;
  require(separa::kernel::force_path(slowest), "the slowest path is available");
  require(std::strcmp(library_path(), separa::kernel::name(slowest)) == 0, "force_path reaches the library");

  const separa::ErrorHandler handler = [](const separa::Error&) {};
  separa::set_error_handler(handler);
  require(library_handler() == handler, "the error handler reaches the library");

  bool caught = false;
  try {
    library_fail();
  } catch (const separa::Error&) {
    caught = true;
  }
  require(caught, "the library's error is a separa::Error");
}
#endif
