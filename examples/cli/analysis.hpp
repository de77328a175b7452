#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "report/figures.hpp"
#include "text_table.hpp"

namespace cli {

/// The ROC curve of two classes, from (0, 0) to (1, 1).
struct Roc {
  static constexpr std::size_t most_points = 500;

  std::string positive;  ///< The second class.
  std::vector<double> false_positive_rates;
  std::vector<double> true_positive_rates;
  double area = 0;  ///< Under the whole curve, not only the points that are kept.
};

/// The rows whose predicted class had a posterior in some range.
struct CalibrationBin {
  double claimed = 0;   ///< The mean of those posteriors.
  double observed = 0;  ///< The share of those rows that are right.
  std::int64_t rows = 0;
};

/// With more classes than this, the text has no confusion matrix.
constexpr std::size_t max_printed_classes = 30;

struct Confusion {
  std::string basis;       ///< Which rows were predicted, as in "the training rows".
  bool validated = false;  ///< Whether each was predicted by a model that never saw it.
  std::vector<std::vector<std::int64_t>> counts;  ///< Rows actual, columns predicted.
  std::int64_t errors = 0;
  std::int64_t total = 0;
  double accuracy = 0;
  std::optional<double> weighted_accuracy;  ///< If the rows have weights. All else counts a row once.
  double baseline = 0;                      ///< The accuracy of always naming `largest_class`.
  std::string largest_class;
  std::vector<double> recall;  ///< One a class.
  std::vector<double> precision;
  std::optional<Roc> roc;
  std::vector<CalibrationBin> calibration;  ///< Ascending, with no empty bin. None unless `validated`.
  std::string table;                        ///< The counts with labeled axes.
};

struct Ranking {
  std::string caption;  ///< What the shares are shares of.
  /// An index into the analysis' features and its share, best first. The shares sum to 1.
  std::vector<std::pair<std::size_t, double>> shares;
};

template <class Value>
using Named = std::vector<std::pair<std::string, Value>>;

/// All that a fit shows its user, whether as text, JSON or a page.
struct Analysis {
  std::string method;  ///< "pca", "lda", "qda" or "mda".
  std::string source;
  std::int64_t rows = 0;
  std::vector<std::string> features;
  std::vector<std::string>
      last_features;  ///< Those of the last step: selected ones, components or landmarks.
  std::vector<std::string> classes;
  std::vector<std::string> notes;    ///< What was left out, or judged from a sample.
  std::vector<std::string> remarks;  ///< The steps of the fit, and what it did about awkward data.
  std::string summary;               ///< The method and the data's shape, as a line of text.
  std::vector<std::string>
      settings;  ///< The choices of the fit, as in "standardized" or "2 components kept".
  std::optional<std::int64_t> components_above_noise;
  /// The share of the variance that each leading component must beat to stand above noise; or none.
  std::vector<double> noise_shares;
  std::optional<Confusion> confusion;
  std::optional<Ranking> ranking;
  std::vector<TextTable> tables;       ///< Classes or components, tests, coefficients and selection steps.
  std::vector<std::string> omissions;  ///< A sentence for each table that the data do not allow.
  std::vector<std::size_t> selected;   ///< The features that --select chose, in their order of entry.
  std::vector<std::int64_t> outlier_lines;           ///< Of the file, ascending.
  bool outliers_left_out = false;                    ///< By --robust. Otherwise the check only found them.
  std::optional<std::vector<std::string>> findings;  ///< Of the assumption check, if it ran.
  Figures figures;

  // For --json only. A name with a slash is a path, as in "wilks/p_value".
  Named<double> numbers;
  Named<std::vector<double>> vectors;
  Named<std::vector<std::vector<double>>> matrices;  ///< By rows.
};

}  // namespace cli
