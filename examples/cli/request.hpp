// What the command line asks for.
#pragma once

#include <optional>
#include <string>

#include "csv/options.hpp"
#include "model_flags.hpp"

namespace cli {

struct Request {
  std::string command;  ///< "pca", "lda", "qda", "mda", "predict" or "transform".
  std::string data;
  ReadOptions reading;
  Selection selection;
  ModelFlags flags;
  double memory_mb = 16;

  std::string cv;  ///< "loo", "none", a number of folds, or empty for the default.
  std::string test;

  std::string model;  ///< The file to save to, or to load.
  bool save_covariance = false;
  std::string export_name = "model";
  bool export_double = false;
  bool export_float = false;
  bool export_distances = false;
  std::string report;
  std::string predictions;
  std::string coefficients;
  bool json = false;
  bool details = false;
  bool quiet = false;

  bool wants_details() const { return details || json || !report.empty(); }

  /// The flag that makes validation a duty, or null.
  const char* demands_validation() const {
    return !cv.empty() && cv != "none"                                              ? "--cv"
           : !selection.groups.empty() && !(flags.limit && (quiet || cv == "none")) ? "--groups"
           : !predictions.empty() && test.empty()                                   ? "--predictions"
                                                                                    : nullptr;
  }
};

/// Reads the command line. Where it asks for help or is at fault, this prints and sets `status`.
std::optional<Request> parse_arguments(int argc, char** argv, int& status);

}  // namespace cli
