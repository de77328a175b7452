#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "report/figures.hpp"

namespace cli {

struct Confusion {
  std::string basis;  ///< Which rows were predicted, as in "the training rows".
  bool validated = false;
  std::vector<std::vector<std::int64_t>> counts;  ///< Rows actual, columns predicted.
  std::int64_t errors = 0;
  std::int64_t total = 0;
  double accuracy = 0;
  std::string table;  ///< The counts with labeled axes.
};

template <class Value>
using Named = std::vector<std::pair<std::string, Value>>;

/// All that a fit shows its user, whether as text, JSON or a page.
struct Analysis {
  std::string method;  ///< "pca", "lda", "qda" or "mda".
  std::string source;
  std::int64_t rows = 0;
  std::vector<std::string> features;
  std::vector<std::string> classes;
  std::vector<std::string> notes;  ///< What was left out, or judged from a sample.
  std::string summary;
  Named<double> numbers;
  Named<std::vector<double>> vectors;
  Named<std::vector<std::vector<double>>> matrices;  ///< By rows.
  std::optional<Confusion> confusion;
  std::optional<std::vector<std::string>> findings;  ///< Of the assumption check, if it ran.
  Figures figures;
};

}  // namespace cli
