// What the command line asks for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "csv/options.hpp"

namespace cli {

/// The library's options, in the words of the flags.
struct ModelFlags {
  std::optional<int> components;
  std::optional<double> variance_fraction;
  bool standardize = false;
  bool whiten = false;
  bool center = true;
  std::string divisor = "unbiased";
  std::vector<double> priors;
  std::string shrinkage = "auto";
  std::string pooling = "auto";
  std::vector<std::ptrdiff_t> subclasses;
  std::uint32_t seed = 0;
};

struct Request {
  std::string command;  ///< "pca", "lda", "qda", "mda", "predict" or "transform".
  std::string data;
  ReadOptions reading;
  Selection selection;
  ModelFlags flags;
  double memory_mb = 16;
  std::string cv;     ///< "loo", a number of folds, or empty.
  std::string model;  ///< The file to save to, or to load.
  std::string report;
  bool json = false;
  bool quiet = false;
};

/// Reads the command line. Where it asks for help or is at fault, this prints and sets `status`.
std::optional<Request> parse_arguments(int argc, char** argv, int& status);

}  // namespace cli
