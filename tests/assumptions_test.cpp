#include "separa/assumptions.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "separa/outliers.hpp"
#include "support/datasets.hpp"
#include "support/errors.hpp"
#include "support/phenotypes.hpp"

namespace assumptions_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Kind = separa::Finding::Kind;
using Indices = std::vector<Index>;
using separa::check_assumptions;
using support::Sample;

/// Gaussian classes with one covariance, which has correlations and mixed units.
Sample sound(int rows, int features, int classes, unsigned seed) {
  Sample data{support::normal_matrix(rows, features, 3 * seed), {}};
  data.X.colwise() += 0.7 * support::normal_matrix(rows, 1, 3 * seed + 1).col(0);
  for (int i = 0; i < rows; ++i) data.X(i, 0) += 2 * data.y.emplace_back(i % classes);
  data.X *= support::random_units(features, 3, 3 * seed + 2).asDiagonal();
  return data;
}

/// Whom the finding of this kind concerns. With `alone`, there must be no other.
Indices found(const Sample& data, Kind kind, bool alone = true) {
  Indices indices;
  for (const separa::Finding& finding : check_assumptions(data.X, data.y)) {
    INFO(finding);
    CHECK((finding.kind == kind || !alone));
    CHECK_FALSE(finding.remedy.empty());
    if (finding.kind == kind) indices = finding.indices;
  }
  return indices;
}

bool has(const std::vector<separa::Finding>& findings, Kind kind) {
  return std::any_of(findings.begin(), findings.end(),
                     [kind](const auto& finding) { return finding.kind == kind; });
}

TEST_CASE("the check finds nothing in 9 runs of 10 on data that meet the assumptions") {
  using Shape = std::array<int, 3>;
  const auto [rows, features, classes] =
      GENERATE(Shape{10, 2, 2}, Shape{30, 1, 2}, Shape{40, 3, 2}, Shape{40, 36, 2}, Shape{45, 200, 3},
               Shape{150, 4, 3}, Shape{200, 30, 2}, Shape{600, 3, 30}, Shape{20'000, 2, 2});
  CAPTURE(rows, features, classes);
  int alarms = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Sample data = sound(rows, features, classes, seed);
    const auto findings = check_assumptions(data.X, data.y);
    const bool few = features > 4 && rows - classes < 3 * features;
    CHECK(has(findings, Kind::few_rows) == few);
    alarms += findings.size() > (few ? 1U : 0U) ? 1 : 0;
  }
  CHECK(alarms <= 2);
}

TEST_CASE("each broken assumption is found, and blamed on the right column, class or row") {
  const int rows = GENERATE(600, 30'000);
  Sample data = sound(rows, 4, 3, 1);
  const Eigen::ArrayXd noise = support::normal_matrix(rows, 1, 99);
  auto column = data.X.col(2).array();
  SECTION("unequal covariances") {
    for (int i = 1; i < rows; i += 3) column(i) *= 3;
    CHECK(found(data, Kind::unequal_covariances) == Indices{1});
  }
  SECTION("a flag") {
    column = (noise > 0.5).cast<double>();
    CHECK(found(data, Kind::binary) == Indices{2});
  }
  SECTION("many zeros") {
    column = noise.max(0.0);
    CHECK(found(data, Kind::zero_inflated) == Indices{2});
  }
  SECTION("skew, which is not taken for groups") {
    column = (0.7 * noise).exp();
    CHECK(found(data, Kind::skewed, false) == Indices{2});
    CHECK(found(data, Kind::several_groups, false).empty());
  }
  SECTION("heavy tails, which are not taken for groups") {
    data.X.rightCols(3).array().colwise() *= (0.5 * noise).exp();
    CHECK(found(data, Kind::heavy_tails, false) == Indices{0, 1, 2});
    CHECK(found(data, Kind::several_groups, false).empty());
  }
  SECTION("a typo in one cell, which is not taken for skew or heavy tails") {
    column(rows - 7) = 5 * column.maxCoeff();
    CHECK(found(data, Kind::outliers) == Indices{rows - 7});
  }
  SECTION("a copy, exact or nearly") {
    column = data.X.col(3).normalized().array() + GENERATE(0.0, 0.05) * noise / noise.matrix().norm();
    CHECK(found(data, Kind::collinear) == Indices{2, 3});
  }
  SECTION("typos that would mask each other") {
    const Indices typos{3, 6, 9, 12, 15, 18, 21, 24};
    column(typos).setConstant(20 * column.maxCoeff());
    CHECK(found(data, Kind::outliers) == typos);
  }
  SECTION("a code for the label, for one class, or nearly so") {
    const int kind = GENERATE(0, 1, 2);
    for (int i = 0; i < rows; ++i) column(i) = kind == 1 ? (i % 3 == 0 ? 1 : 0) : i % 3;
    if (kind == 2) column(7) = 2;
    CHECK(found(data, Kind::label_leak) == Indices{2});
  }
  SECTION("the row number, in a file that is sorted by class") {
    for (int i = 0; i < rows; ++i) column(i) = (i % 3 * rows + i) / 3.0;
    CHECK(found(data, Kind::label_leak) == Indices{2});
  }
  SECTION("a constant, which does no harm") {
    column = 0.1;
    CHECK(check_assumptions(data.X, data.y).empty());
  }
}

TEST_CASE("a class of two groups is the first finding, and its remedy is MDA") {
  const Sample data = support::two_phenotypes(GENERATE(200, 40'000), GENERATE(2, 10), 1, 2);
  const auto findings = check_assumptions(data.X, data.y);
  REQUIRE_FALSE(findings.empty());
  CHECK(findings[0].kind == Kind::several_groups);
  CHECK(findings[0].indices == Indices{1});
  CHECK_THAT(findings[0].remedy, ContainsSubstring("MDA"));
}

TEST_CASE("a far minority of a class is reported both as a group and as outliers") {
  Sample data = sound(600, 3, 2, 2);
  data.X.col(1) /= data.X.col(1).norm() / std::sqrt(600.0);
  for (int i = 0; i < 150; i += 2) data.X(i, 1) += 15;
  CHECK(found(data, Kind::several_groups, false) == Indices{0});
  CHECK(found(data, Kind::outliers, false).size() == 75);
}

TEST_CASE(
    "two far groups on either side of another class give no label away, and equal ones are no outliers") {
  const int second = GENERATE(100, 50);
  Sample data{support::normal_matrix(400, 2, 5), std::vector<int>(400)};
  std::fill_n(data.y.begin(), 200, 1);
  for (int i = 0; i < 200; ++i) data.X(i, 0) += i < second ? 8 : -8;
  const auto findings = check_assumptions(data.X, data.y);
  CHECK(findings.at(0).kind == Kind::several_groups);
  CHECK_FALSE(has(findings, Kind::label_leak));
  CHECK(has(findings, Kind::outliers) == (second < 100));
}

TEST_CASE("one cell of 999 in iris names its row and the cure, and changes no other finding") {
  support::Table iris = support::load_dataset("iris")->train;
  const auto before = check_assumptions(iris.X, iris.y);
  iris.X(70, 1) = 999;
  const auto after = check_assumptions(iris.X, iris.y);
  REQUIRE(after.size() == before.size() + 1);
  CHECK(after[0].message == before[0].message);
  CHECK(after.back().indices == Indices{70});
  CHECK_THAT(after.back().to_string(), ContainsSubstring("Row 70") && ContainsSubstring("find_outliers"));
}

TEST_CASE("the findings suit the model that was fitted") {
  Sample data = support::two_phenotypes(600, 6, 1, 3);
  CHECK(has(check_assumptions(separa::fit_lda(data.X, data.y), data.X, data.y), Kind::unequal_covariances));
  CHECK(check_assumptions(separa::fit_mda(data.X, data.y), data.X, data.y).empty());
  const auto curved = separa::fit_pipeline(data.X, data.y, separa::KernelOptions{10}, separa::LdaOptions{});
  CHECK(check_assumptions(curved, data.X, data.y).empty());

  std::fill_n(data.y.begin(), 12, 2);
  const auto quadratic = check_assumptions(separa::fit_qda(data.X, data.y), data.X, data.y);
  CHECK_FALSE(has(quadratic, Kind::unequal_covariances));
  REQUIRE(has(quadratic, Kind::few_rows));
  CHECK(quadratic.back().indices == Indices{2});
  CHECK_FALSE(has(check_assumptions(data.X, data.y), Kind::few_rows));

  data = sound(45, 200, 3, 1);
  const auto reduced = separa::fit_pipeline(data.X, data.y, separa::PcaOptions{5}, separa::LdaOptions{});
  CHECK_FALSE(has(check_assumptions(reduced, data.X, data.y), Kind::few_rows));
}

TEST_CASE("the check names the very rows that find_outliers does") {
  const support::Table wdbc = support::load_dataset("wdbc")->train;
  const auto findings = check_assumptions(wdbc.X, wdbc.y);
  const auto far = std::find_if(findings.begin(), findings.end(),
                                [](const auto& finding) { return finding.kind == Kind::outliers; });
  REQUIRE(far != findings.end());
  CHECK(far->indices == separa::find_outliers(wdbc.X, wdbc.y).rows());
}

TEST_CASE("the check of a PCA names a wild row") {
  MatrixXd X = sound(100, 4, 1, 1).X;
  CHECK(check_assumptions(separa::fit_pca(X), X).empty());
  X(41, 2) = 99999 * X.col(2).maxCoeff();
  const auto findings = check_assumptions(separa::fit_pca(X), X);
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].indices == Indices{41});
  CHECK_THAT(findings[0].to_string(), ContainsSubstring("Row 41") && ContainsSubstring("find_outliers"));
}

using Transform = separa::Finding::Transform;

TEST_CASE("a skewed column is advised the transform that it allows, and that helps") {
  Sample data = sound(2000, 6, 2, 1);
  const Eigen::ArrayXXd noise = support::normal_matrix(2000, 5, 99);
  data.X.rightCols(5) = (0.7 * noise).exp();
  data.X(7, 2) = 0;
  data.X.col(3) *= -1;
  data.X.col(4).array() += 1000;
  data.X(9, 5) = -1e6;  // An outlier, which the logarithm would still refuse.
  std::map<Transform, Indices> advised;
  for (const auto& finding : check_assumptions(data.X, data.y)) {
    if (finding.kind == Kind::skewed) advised[finding.transform] = finding.indices;
  }
  CHECK(advised[Transform::logarithm] == Indices{1});
  CHECK(advised[Transform::square_root] == Indices{2});
  CHECK(advised[Transform::none] == Indices{3, 4, 5});
}

TEST_CASE("the transforms advised for wdbc give a fit, and mend most of the skewed columns") {
  support::Table wdbc = support::load_dataset("wdbc")->train;
  const auto follow_advice = [&wdbc] {
    std::size_t columns = 0;
    for (const auto& finding : check_assumptions(wdbc.X, wdbc.y)) {
      if (finding.kind != Kind::skewed) continue;
      columns += finding.indices.size();
      for (const Index j : finding.indices) {
        if (finding.transform == Transform::logarithm) wdbc.X.col(j) = wdbc.X.col(j).array().log();
        if (finding.transform == Transform::square_root) wdbc.X.col(j) = wdbc.X.col(j).cwiseSqrt();
      }
    }
    return columns;
  };
  const std::size_t before = follow_advice();
  CHECK(before >= 8);
  REQUIRE(wdbc.X.allFinite());
  CHECK(2 * follow_advice() < before);
}

TEST_CASE("a rare class that is never predicted is found, and equal priors mend it") {
  Sample data{support::normal_matrix(5050, 3, 1), std::vector<int>(5050, 7)};
  std::fill_n(data.y.begin(), 50, 3);
  data.X.topLeftCorner(50, 1).array() += 1;
  const auto lda = separa::fit_lda(data.X, data.y);
  const auto findings = check_assumptions(lda, data.X, data.y);
  REQUIRE(has(findings, Kind::never_predicted));
  CHECK(findings.back().indices == Indices{0});
  CHECK_THAT(findings.back().to_string(),
             ContainsSubstring("Class 3 is never predicted") && ContainsSubstring("equal priors"));
  CHECK_FALSE(has(check_assumptions(lda.with_priors({0.5, 0.5}), data.X, data.y), Kind::never_predicted));

  // A table of other rows may lack a class, or have one that the model does not know.
  const auto tabled = [&lda](std::vector<int> classes, const MatrixXd& counts) {
    return separa::check_predictions(lda, separa::ConfusionMatrix(std::move(classes), counts));
  };
  CHECK_THAT(tabled({1, 3, 7}, MatrixXd{{0, 0, 9}, {0, 1, 19}, {0, 2, 900}}).at(0).message,
             ContainsSubstring("Class 3 is hardly ever"));
  CHECK(tabled({3, 7}, MatrixXd{{10, 10}, {2, 900}}).empty());
  CHECK(tabled({7}, MatrixXd{{900}}).empty());
}

TEST_CASE("replicates are not taken for groups, and do not hide real ones") {
  const auto alarms = [](int subjects, double shift, bool grouped) {
    int count = 0;
    for (unsigned seed = 0; seed < 10; ++seed) {
      const Sample people = support::two_phenotypes(subjects, 4, seed, shift);
      const int copies = 240 / subjects + 1;
      Sample data{
          people.X.replicate(copies, 1) + 0.1 * support::normal_matrix(subjects * copies, 4, seed + 50), {}};
      std::vector<int> groups;
      for (int i = 0; i < subjects * copies; ++i) data.y.push_back(groups.emplace_back(i % subjects) % 2);
      const auto findings =
          grouped ? check_assumptions(data.X, data.y, {}, groups) : check_assumptions(data.X, data.y);
      count += has(findings, Kind::several_groups) || (shift == 0 && has(findings, Kind::unequal_covariances))
                   ? 1
                   : 0;
    }
    return count;
  };
  CHECK(alarms(24, 0, false) >= 9);
  CHECK(alarms(24, 0, true) <= 1);
  CHECK(alarms(200, 3, true) >= 9);
}

TEST_CASE("sites that do not differ hide no finding") {
  const Sample data = support::two_phenotypes(1200, 3, 1);
  std::vector<std::string> sites;
  for (int i = 0; i < 1200; ++i) sites.push_back("site " + std::to_string(i / 400));
  CHECK(has(check_assumptions(data.X, data.y, {}, sites), Kind::several_groups));
  sites.pop_back();
  CHECK_REFUSED(check_assumptions(data.X, data.y, {}, sites), size_mismatch, "1200 rows but 1199 groups");
}

TEST_CASE("a flat class is not taken for groups") {
  Sample data = sound(4000, GENERATE(2, 16), 4, 1);
  data.X = support::uniform_matrix(4000, data.X.cols(), 1);
  CHECK(found(data, Kind::several_groups).empty());
}

TEST_CASE("a finding uses the features' names, and lists all up to a hundred") {
  Sample data = sound(100, 300, 2, 1);
  data.X = (data.X.array() > 0).cast<double>();
  std::vector<std::string> names;
  for (int j = 0; j < 300; ++j) names.push_back("q" + std::to_string(j));
  std::ostringstream text;
  for (const auto& finding : check_assumptions(data.X, data.y, names)) text << finding;
  CHECK_THAT(text.str(), ContainsSubstring("q0, q1, q2, q3, q4 and 295 more."));
  names.resize(12);
  CHECK_THAT(check_assumptions(MatrixXd(data.X.leftCols(12)), data.y, names).at(0).message,
             ContainsSubstring("q0, q1, q2, q3, q4, q5, q6, q7, q8, q9, q10 and q11."));
}

TEST_CASE("the check takes degenerate data, and refuses bad data by name") {
  CHECK(check_assumptions(MatrixXd{{1}, {2}}, std::vector<int>{0, 1}).empty());
  Sample data = sound(50, 3, 2, 1);
  CHECK(check_assumptions(MatrixXd(0 * data.X), data.y).empty());
  CHECK_REFUSED(check_assumptions(data.X, data.y, {"a", "b"}), size_mismatch, "3 features but 2 names");
  CHECK_REFUSED(check_assumptions(data.X, std::vector<int>(50, 4)), class_count, "one class, 4");
  data.X(7, 2) = std::nan("");
  CHECK_REFUSED(check_assumptions(data.X, data.y), not_finite, "row 7, column 2");
}

}  // namespace assumptions_test
