// The separa command: PCA and discriminant analysis of a CSV file. See docs/command.md.
#include <filesystem>
#include <iostream>
#include <optional>

#include "commands.hpp"
#include "report/page.hpp"
#include "staged_file.hpp"

namespace cli {
namespace {

/// Refuses a hopeless destination before the work, not after it.
void check_destinations(const Request& request) {
  namespace fs = std::filesystem;
  const auto is_same = [](const std::string& a, const std::string& b) {
    return !a.empty() && !b.empty() &&
           fs::weakly_canonical(fs::absolute(a)) == fs::weakly_canonical(fs::absolute(b));
  };
  if (is_same(request.model, request.report)) fail("--save and --report name the same file");
  for (const std::string& path : {request.model, request.report}) {
    if (path.empty()) continue;
    if (fs::is_regular_file(request.data) && is_same(path, request.data))
      fail(path, " and the data are the same file");
    const StagedFile trial(path, "");
  }
}

void finish_output(const std::vector<std::string>& notes) {
  if (!std::cout.flush()) fail("cannot write to standard output");
  for (const std::string& note : notes) std::cerr << "separa: " << note << '\n';
}

void run(const Request& request) {
  if (request.command == "predict" || request.command == "transform") return finish_output(apply(request));

  check_destinations(request);
  const auto [analysis, model_file] = fit(request);
  if (!request.quiet) std::cout << (request.json ? as_json(analysis) : as_text(analysis));
  finish_output(analysis.notes);

  // Both files are written in full before either replaces its predecessor.
  std::optional<StagedFile> model;
  std::optional<StagedFile> report;
  if (!request.model.empty()) model.emplace(request.model, model_file);
  if (!request.report.empty()) report.emplace(request.report, report_page(analysis));
  if (model) model->commit();
  if (report) report->commit();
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
    std::cerr << "separa: " << error.what() << '\n';
    status = 1;
  }
  return status;
}
