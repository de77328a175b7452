#include "separa/summary.hpp"

#include <sstream>

#include "support/datasets.hpp"
#include "support/errors.hpp"
#include "support/phenotypes.hpp"

namespace summary_test {

using Eigen::MatrixXd;
using separa::summary;

void check_holds(const std::string& text, std::initializer_list<const char*> phrases) {
  for (const char* phrase : phrases) CHECK_THAT(text, ContainsSubstring(phrase));
}

TEST_CASE("summaries of iris show the published figures under the given names") {
  const support::Table iris = support::load_dataset("iris")->train;
  check_holds(summary(separa::fit_lda(iris.X, iris.y), iris.names),
              {"150 rows, 4 features, 3 classes", "versicolor    50  0.3333", "LD1       32.19  99.1%",
               "Petal.Width      2.81    2.839"});
  check_holds(summary(separa::fit_pca(iris.X), iris.names),
              {"PC2    0.2427   5.3%       97.8%", "Sepal.Length    0.3614"});
  check_holds(summary(separa::fit_qda(iris.X, iris.y), iris.names),
              {"-13.07", "Sepal.Length   5.006       5.936      6.588"});
  CHECK_REFUSED(summary(separa::fit_pca(iris.X), {"one"}), size_mismatch, "4 features but 1 names");
}

TEST_CASE("a model prints its summary, which tells what the fit did") {
  support::Sample data = support::two_phenotypes(200, 4, 1, 6);
  data.X.col(2).setOnes();
  std::ostringstream out;
  out << separa::fit_mda(data.X, data.y);
  check_holds(out.str(), {"2 (50.0% and 50.0%)", "LD2", "ignored: column 2."});
  for (int i = 0; i < 200; ++i) data.X(i, 3) = i % 2;
  check_holds(summary(separa::fit_fisher(data.X, data.y)),
              {"Class 1 wins above the threshold 0.5.", "not between them: column 3."});
  check_holds(summary(separa::fit_lda(MatrixXd(0 * data.X), data.y)), {"no direction"});
  check_holds(summary(separa::fit_pca(MatrixXd(0 * data.X))), {"no direction"});
}

TEST_CASE("a summary stays short for thousands of features or classes, and keeps the features that matter") {
  support::Sample wide = support::gaussian_classes(30, 3000, 3, 1);
  for (int i = 0; i < 30; ++i) wide.X(i, 2500) += 20 * (i % 3);
  const support::Sample many = support::gaussian_classes(4000, 3, 2000, 2);
  for (const support::Sample& data : {wide, many}) {
    for (const std::string& text :
         {summary(separa::fit_pca(data.X)), summary(separa::fit_lda(data.X, data.y)),
          summary(separa::fit_qda(data.X, data.y)), summary(separa::fit_mda(data.X, data.y))}) {
      CHECK(text.size() < 2500);
      if (data.X.cols() > 3) check_holds(text, {"column 2500", "and 2985 more"});
    }
  }
}

}  // namespace summary_test
