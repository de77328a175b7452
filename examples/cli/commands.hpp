#pragma once

#include <string>
#include <vector>

#include "analysis.hpp"
#include "request.hpp"

namespace cli {

/// The content of each file is empty unless the request names the file.
struct Outcome {
  Analysis analysis;
  std::string model_file;
  std::string predictions_file;
  std::string coefficients_file;
};

/// pca, lda, qda and mda. It reads the data, and writes nothing.
Outcome analyze(Request request);

/// predict and transform. They write CSV to standard output, and return the notes on what was read.
std::vector<std::string> apply(const Request& request);

/// export. It writes a C header to standard output, and returns any notes.
std::vector<std::string> export_model(const Request& request);

std::string as_text(const Analysis& analysis, bool details);
std::string as_json(const Analysis& analysis);

}  // namespace cli
