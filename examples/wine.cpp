// Reproduces the three LDA tables of T. Thrall, "EDA for Machine Learning", on the Wine Quality data.
//
//   wine FOLDER    where FOLDER holds winequality-red.csv and winequality-white.csv
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <separa/confusion.hpp>
#include <separa/lda.hpp>

#include "support/wine_quality.hpp"

namespace {

using Names = std::vector<std::string>;

/// Prints the confusion matrix as it was published, with the predicted classes in rows.
void print_table(const separa::ConfusionMatrix<std::string>& table, const Names& order) {
  const auto position = [&](const std::string& name) {
    return std::find(table.classes().begin(), table.classes().end(), name) - table.classes().begin();
  };
  if (table.classes().size() != order.size()) throw std::runtime_error("the files lack one of the classes");
  std::cout << "             actual\n  predicted";
  for (const std::string& actual : order) std::cout << std::setw(8) << actual;
  for (const std::string& predicted : order) {
    std::cout << "\n  " << std::left << std::setw(9) << predicted << std::right;
    for (const std::string& actual : order) {
      std::cout << std::setw(8) << table.counts()(position(actual), position(predicted));
    }
  }
  std::cout << "\n  " << table.errors() << " errors in " << table.total() << " wines\n\n";
}

void analyze_color(const example::Wines& wines, const Names& features) {
  const Eigen::MatrixXd X = wines.columns(features);
  const auto lda = separa::fit_lda(X, wines.color);
  std::cout << "  " << std::setw(31) << "LD1" << '\n' << std::fixed << std::setprecision(6);
  const double* coefficient = lda.directions().data();
  for (const std::string& name : features) {
    std::cout << "  " << std::left << std::setw(21) << name << std::right << std::setw(10) << *coefficient++
              << '\n';
  }
  std::cout << '\n';
  print_table(separa::confusion_matrix(wines.color, lda.predict(X)), {"red", "white"});
}

void analyze_quality(const example::Wines& wines, const Names& features) {
  const Eigen::MatrixXd X = wines.columns(features).bottomRows(wines.whites);
  Names level;
  for (auto score = wines.quality.end() - wines.whites; score != wines.quality.end(); ++score) {
    level.emplace_back(*score <= 5 ? "low" : *score == 6 ? "medium" : "high");
  }
  print_table(separa::confusion_matrix(level, separa::fit_lda(X, level).predict(X)),
              {"low", "medium", "high"});
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 || !std::filesystem::is_directory(argv[1])) {
    std::cerr << "usage: wine FOLDER\nFOLDER holds winequality-red.csv and winequality-white.csv, from\n"
                 "https://archive.ics.uci.edu/ml/datasets/wine+quality\n";
    return 77;  // A skip, to a test runner.
  }
  const example::Wines wines = example::read_wines(argv[1]);
  std::cout << "1. Color from density and residual sugar\n\n";
  analyze_color(wines, {"density", "residual sugar"});
  std::cout << "2. Color from all 11 measurements\n\n";
  analyze_color(wines, wines.names);
  std::cout << "3. Quality of the white wines from alcohol, volatile acidity and sulphates\n\n";
  analyze_quality(wines, {"alcohol", "volatile acidity", "sulphates"});
} catch (const std::exception& error) {
  std::cerr << "wine: " << error.what() << '\n';
  return 1;
}
