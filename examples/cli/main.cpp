// The separa command: PCA and discriminant analysis of a CSV file. See docs/command.md.
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <list>
#include <separa/staged_file.hpp>

#include "commands.hpp"
#include "failure.hpp"
#include "reading_order.hpp"
#include "report/page.hpp"

namespace cli {
namespace {

/// Whether `path` is the input's file, by any name or link, or as standard input.
bool is_input(const std::string& path, const std::string& input) {
  struct stat written {};
  struct stat given {};
  return stat(path.c_str(), &written) == 0 && S_ISREG(written.st_mode) &&
         (input == "-" ? fstat(STDIN_FILENO, &given) : stat(input.c_str(), &given)) == 0 &&
         written.st_dev == given.st_dev && written.st_ino == given.st_ino;
}

/// Puts off the signals that end a program while it lives, so that none leaves a draft behind.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ}) sigaddset(&held, signal);
    sigprocmask(SIG_BLOCK, &held, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// Every file is written in full before any replaces its predecessor. Devices come last, since one may block.
void write_files(Named<std::string>&& contents) {
  std::list<separa::StagedFile> devices;
  {
    const SignalsHeld held;
    std::list<separa::StagedFile> files;
    for (auto& [path, content] : contents) {
      if (!path.empty() && files.emplace_back(path, std::move(content)).draft().empty())
        devices.splice(devices.end(), files, std::prev(files.end()));
    }
    for (separa::StagedFile& file : files) file.commit();
  }
  for (separa::StagedFile& device : devices) device.commit();
}

/// Refuses a hopeless destination before the work, not after it.
void check_destinations(const Request& request) {
  const SignalsHeld held;
  Named<std::filesystem::path> earlier;
  for (const auto& [flag, path] : Named<std::string>{{"--save", request.model},
                                                     {"--report", request.report},
                                                     {"--predictions", request.predictions},
                                                     {"--coefficients", request.coefficients}}) {
    if (path.empty()) continue;
    if (is_input(path, request.data) || is_input(path, request.test))
      fail(path, " and the data are the same file");
    std::error_code is_nameless;  // As is the pipe behind /dev/stdout.
    const auto place = std::filesystem::weakly_canonical(std::filesystem::absolute(path), is_nameless);
    for (const auto& [other_flag, other_place] : earlier) {
      if (!is_nameless && place == other_place) fail(other_flag, " and ", flag, " name the same file");
    }
    earlier.emplace_back(flag, place);
    const separa::StagedFile trial(path, "");
  }
}

void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << "separa: " << note << '\n';
}

/// A reader that has seen enough, such as `head`, is no reason to lose the files.
void print_results(const std::string& text) {
  std::signal(SIGPIPE, SIG_IGN);
  const bool is_written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!is_written && errno != EPIPE) fail("cannot write to standard output");
}

void run_fit(const Request& request) {
  check_destinations(request);
  Outcome outcome = analyze(request);
  const Analysis& analysis = outcome.analysis;
  print_results(request.quiet ? "" : request.json ? as_json(analysis) : as_text(analysis, request.details));
  print_notes(analysis.notes);
  write_files({{request.model, std::move(outcome.model_file)},
               {request.report, request.report.empty() ? "" : report_page(in_reading_order(analysis))},
               {request.predictions, std::move(outcome.predictions_file)},
               {request.coefficients, std::move(outcome.coefficients_file)}});
}

void run(const Request& request) {
  if (request.command == "export") return print_notes(export_model(request));
  if (request.command != "predict" && request.command != "transform") return run_fit(request);
  const std::vector<std::string> notes = apply(request);
  if (!std::cout.flush()) fail("cannot write to standard output");
  print_notes(notes);
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  int status = 0;
  try {
    if (const auto request = cli::parse_arguments(argc, argv, status)) cli::run(*request);
  } catch (const std::bad_alloc&) {
    std::cerr << "separa: out of memory\n";
    status = 1;
  } catch (const std::exception& error) {
    std::cerr << "separa: " << cli::explained(error) << '\n';
    status = 1;
  }
  return status;
}
