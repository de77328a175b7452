#pragma once

#include <string>

#include "analysis.hpp"
#include "request.hpp"

namespace cli {

struct Outcome {
  Analysis analysis;
  std::string model_file;  ///< If the request saves one.
};

/// pca, lda, qda and mda. It reads the data, and writes nothing.
Outcome fit(const Request& request);

/// predict and transform. They write CSV to standard output, and return the notes on what was read.
std::vector<std::string> apply(const Request& request);

std::string as_text(const Analysis& analysis);
std::string as_json(const Analysis& analysis);

}  // namespace cli
