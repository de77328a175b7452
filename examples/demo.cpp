// PCA, Fisher's discriminant, LDA and QDA on two real data sets. examples/data/README.md credits them.
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <separa/confusion.hpp>
#include <separa/fisher.hpp>
#include <separa/pca.hpp>
#include <separa/qda.hpp>

#include "support/csv.hpp"

namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using example::Table;
using Names = std::vector<std::string>;

void heading(const std::string& text, char rule) {
  std::cout << '\n' << text << '\n' << std::string(text.size(), rule) << '\n';
}

void print_table(const Names& columns, const Names& rows, const MatrixXd& values) {
  constexpr int margin = 24;
  constexpr int width = 12;
  std::cout << std::setw(margin) << "";
  for (const std::string& name : columns) std::cout << std::setw(width) << name;
  Index i = 0;
  for (const std::string& name : rows) {
    std::cout << '\n' << std::left << std::setw(margin) << name << std::right;
    for (const double value : values.row(i++)) std::cout << std::setw(width) << value;
  }
  std::cout << '\n';
}

/// Prints the five features that weigh most in the first column, in units of their standard deviations.
void print_weights(const Table& data, const Names& columns, const MatrixXd& weights,
                   const Eigen::VectorXd& units) {
  Eigen::VectorXd importance = weights.col(0).cwiseProduct(units).cwiseAbs();
  Names names;
  MatrixXd shown(std::min<Index>(5, weights.rows()), weights.cols());
  for (Index i = 0, j = 0; i < shown.rows(); ++i) {
    importance.maxCoeff(&j);
    importance(j) = -1;
    names.push_back(data.names[static_cast<std::size_t>(j)]);
    shown.row(i) = weights.row(j);
  }
  print_table(columns, names, shown);
  if (shown.rows() < weights.rows())
    std::cout << "and " << weights.rows() - shown.rows() << " more features\n";
}

/// Every `step`th row, from `first` on.
Table slice(const Table& data, Index first, Index step) {
  Table part{
      data.names, data.X(Eigen::seq(first, data.X.rows() - 1, step), Eigen::seqN(0, data.X.cols())), {}};
  for (Index i = first; i < data.X.rows(); i += step) part.y.push_back(data.y[static_cast<std::size_t>(i)]);
  return part;
}

template <class Classifier>
void print_errors(const Classifier& model, const Table& test) {
  const auto table = separa::confusion_matrix(test.y, model.predict(test.X));
  std::cout << '\n'
            << table << "errors on unseen rows: " << table.errors() << " of " << table.total() << '\n';
}

/// `pair` holds the rows of two classes, for Fisher's discriminant. Classifiers learn from the even rows, and
/// are tested on the odd ones.
void analyze(const Table& data, const Table& pair) {
  heading("PCA of the standardized features", '-');
  separa::PcaOptions options;
  options.components = 3;
  options.standardize = true;
  const auto pca = separa::fit_pca(data.X, options);
  const Names components{"PC1", "PC2", "PC3"};
  MatrixXd variances(3, 2);
  variances << pca.variances(), pca.explained_variance_ratio();
  print_table(components, {"variance", "share of the total"}, variances.transpose());
  std::cout << '\n';
  print_weights(data, components, pca.components(), Eigen::VectorXd::Ones(data.X.cols()));

  const Table two_classes = slice(pair, 0, 2);
  const auto fisher = separa::fit_fisher(two_classes.X, two_classes.y);
  heading("Fisher's discriminant: " + fisher.classes()[0] + " against " + fisher.classes()[1], '-');
  print_weights(data, {"direction"}, fisher.direction(), pca.scale());
  std::cout << "\nJ = " << fisher.criterion() << "; " << fisher.classes()[1] << " above "
            << fisher.threshold() << '\n';
  print_errors(fisher, slice(pair, 1, 2));

  heading("LDA", '-');
  const Table train = slice(data, 0, 2);
  const Table test = slice(data, 1, 2);
  const auto lda = separa::fit_lda(train.X, train.y);
  Names directions;
  for (Index j = 1; j <= lda.eigenvalues().size(); ++j) directions.push_back("LD" + std::to_string(j));
  print_table(directions, {"eigenvalue of W^-1 B"}, lda.eigenvalues().transpose());
  std::cout << '\n';
  print_weights(data, directions, lda.directions(), pca.scale());
  print_errors(lda, test);

  heading("QDA", '-');
  const auto qda = separa::fit_qda(train.X, train.y);
  print_table(qda.classes(), {"log det of covariance"}, qda.log_determinants().transpose());
  print_errors(qda, test);
}

}  // namespace

int main() try {
  std::cout << std::fixed << std::setprecision(5)
            << "Each classifier learns from the even rows of its data and is tested on the odd ones.\n";

  const Table iris = example::read_csv(SEPARA_EXAMPLE_DATA "/iris.csv");
  heading("Iris: 150 flowers of 3 species, 4 measurements (Anderson; Fisher, 1936)", '=');
  analyze(iris, {iris.names, iris.X.bottomRows(100), {iris.y.end() - 100, iris.y.end()}});

  const Table wdbc = example::read_csv(SEPARA_EXAMPLE_DATA "/wdbc.csv");
  heading("Breast cancer: 569 biopsies, 30 features (Street, Wolberg and Mangasarian, 1993)", '=');
  analyze(wdbc, wdbc);
} catch (const std::exception& error) {
  std::cerr << "demo: " << error.what() << '\n';
  return 1;
}
