#include "separa/selection.hpp"

#include <algorithm>
#include <sstream>

#include "separa/feature_tests.hpp"
#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/splits.hpp"
#include "support/textbook.hpp"

namespace selection_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Indices = std::vector<Index>;
using separa::select_features;
using separa::SelectionOptions;
using support::Sample;

/// det W / det S of some columns, in extended precision.
double wilks(const Sample& data, const Indices& columns, const Eigen::VectorXd& weights = {}) {
  if (columns.empty()) return 1;
  const auto classes = textbook::summarize(data.X(Eigen::seqN(0, data.X.rows()), columns), data.y, weights);
  return static_cast<double>(std::exp(textbook::invert(classes.within).log_determinant -
                                      textbook::invert(classes.within + classes.between()).log_determinant));
}

TEST_CASE("every step of forward and stepwise selection is the reference's") {
  const std::string name = GENERATE("iris", "wdbc", "vowel");
  const auto folder = support::data_folder(name);
  if (!folder) return;
  const support::Table table = support::read_csv(*folder + "/train.csv");
  const bool stepwise = GENERATE(false, true);
  const support::Json expected =
      support::read_json(*folder + "/stepwise.json")[stepwise ? "stepwise" : "forward"];
  const separa::Selection chosen = select_features(table.X, table.y, {{}, stepwise});
  CHECK(chosen.features() == expected["selected"].get<Indices>());
  REQUIRE(chosen.steps().size() == expected["steps"].size());
  for (std::size_t s = 0; s < chosen.steps().size(); ++s) {
    CAPTURE(name, stepwise, s);
    const separa::SelectionStep& step = chosen.steps()[s];
    const support::Json& reference = expected["steps"][s];
    CHECK(step.feature == reference["index"].get<Index>());
    CHECK(step.entered == (reference["action"] == "enter"));
    for (const auto& [key, value] : {std::pair("wilks", step.wilks),
                                     {"partial_r2", step.partial_r2},
                                     {"f", step.f},
                                     {"df1", step.df1},
                                     {"df2", step.df2},
                                     {"p_value", step.p_value}}) {
      CHECK_THAT(value, WithinRel(reference[key].get<double>(), 1e-8));
    }
  }
}

TEST_CASE("rows and moments, tall or wide, give the lambda of the determinants at every step") {
  const Index features = GENERATE(25, 120);
  Sample data = support::gaussian_classes(60, features, 3, 1, 4);
  data.X =
      (support::on_grid(data.X).array() + 1e6).matrix() * support::random_units(features, 4, 1).asDiagonal();
  const Eigen::VectorXd weights = (support::uniform_matrix(60, 1, 2).array() * 1.5 + 1.5).round();
  const SelectionOptions options{12, true, 0.3, 0.3};
  const separa::Selection chosen = select_features(data.X, data.y, weights, options);
  separa::ClassMoments<int> moments(features);
  CHECK(select_features(moments.add(data.X, data.y, weights), options).features() == chosen.features());
  CHECK(chosen.features().size() == 12);
  Indices columns;
  for (const separa::SelectionStep& step : chosen.steps()) {
    if (step.entered) columns.push_back(step.feature);
    if (!step.entered) columns.erase(std::find(columns.begin(), columns.end(), step.feature));
    CHECK_THAT(step.wilks, WithinRel(wilks(data, columns, weights), 1e-7));
  }
  CHECK(chosen.transform(data.X) == data.X(Eigen::seqN(0, 60), columns));
}

TEST_CASE("ten genes of khan make at most one test error") {
  const auto split = support::load_split("khan");
  if (!split) return;
  auto [train, test] = *split;
  const separa::Selection chosen = select_features(train.X, train.y, {10, false});
  CHECK(chosen.features().size() == 10);
  test.X = chosen.transform(test.X);
  const double wrong = support::percent_wrong(separa::fit_lda(chosen.transform(train.X), train.y), test);
  CHECK(std::round(wrong / 100 * static_cast<double>(test.X.rows())) <= 1);
}

TEST_CASE("selection stops well before the degrees of freedom run out, and never cycles") {
  const Sample noise = support::gaussian_classes(42, 300, 2, 1, 0);
  CHECK(select_features(noise.X, noise.y).features().size() == 10);
  CHECK(select_features(noise.X, noise.y, {1000}).features().size() <= 40);
  const separa::Selection restless = select_features(noise.X, noise.y, {{}, true, 1, 0});
  CHECK(restless.steps().size() == 2);
  CHECK(restless.transform(noise.X).cols() == 0);
}

TEST_CASE("constants and copies never enter, and a feature that separates classes enters first") {
  Sample data = support::gaussian_classes(90, 6, 3, 2, 6);
  data.X.col(0).setConstant(0.1);
  data.X.col(1) = 3 * data.X.col(2);
  for (Index i = 0; i < 90; ++i) data.X(i, 5) = i % 3 == 0 ? 1 : 0;
  const separa::Selection chosen = select_features(data.X, data.y, {{}, false, 1});
  REQUIRE(chosen.features().size() == 4);
  CHECK(chosen.features()[0] == 5);
  CHECK(std::count(chosen.features().begin(), chosen.features().end(), 0) == 0);
  CHECK(chosen.steps()[0].p_value < 1e-100);
}

TEST_CASE("a selection prints its steps as a table") {
  const support::Table iris = support::load_dataset("iris")->train;
  const separa::Selection chosen = select_features(iris.X, iris.y, {2});
  CHECK_THAT(separa::summary(chosen, {"a", "b", "c", "d"}),
             ContainsSubstring("2 of 4 features") && ContainsSubstring("c        enters        0.05863"));
  std::ostringstream text;
  text << chosen;
  CHECK(text.str() == separa::summary(chosen));
}

TEST_CASE("each feature's F, alone and given the others, follows from the determinants") {
  const Sample data = support::gaussian_classes(50, 3, 3, 3);
  const auto alone = separa::univariate_f(data.X, data.y);
  const auto streamed = separa::univariate_f(separa::PooledMoments<int>(3).add(data.X, data.y));
  const auto given = separa::f_to_remove_tests(separa::fit_lda(data.X, data.y));
  for (Index j = 0; j < 3; ++j) {
    const auto check = [j](const std::vector<separa::FTest>& tests, double lambda, double df2) {
      const separa::FTest& test = tests[static_cast<std::size_t>(j)];
      CHECK_THAT(test.statistic, WithinRel(lambda, 1e-10));
      CHECK_THAT(test.f, WithinRel((1 / lambda - 1) * df2 / 2, 1e-10));
      CHECK_THAT(test.p_value, WithinRel(std::pow(lambda, df2 / 2), 1e-10));  // Exact for df1 = 2.
    };
    check(alone, wilks(data, {j}), 47);
    check(streamed, wilks(data, {j}), 47);
    check(given, wilks(data, {0, 1, 2}) / wilks(data, {(j + 1) % 3, (j + 2) % 3}), 45);
  }
}

TEST_CASE("the features of a group move together, by the partial lambda of the determinants") {
  const Sample data = support::gaussian_classes(80, 7, 2, 1, GENERATE(1U, 2U, 3U));
  SelectionOptions options{{}, false, 1};
  options.groups = {5, 0, 5, 1, 5, 2, 2};
  const separa::Selection all = select_features(data.X, data.y, options);
  REQUIRE(all.features().size() == 7);
  Indices before;
  for (std::size_t s = 0; s < 7;) {
    const separa::SelectionStep& step = all.steps()[s];
    Indices after = before;
    for (Index j = 0; j < 7; ++j) {
      if (options.groups[static_cast<std::size_t>(j)] !=
          options.groups[static_cast<std::size_t>(step.feature)])
        continue;
      CHECK(all.steps()[s++].feature == j);
      after.push_back(j);
    }
    // With two classes it is the F of two nested regressions.
    const auto df1 = static_cast<double>(after.size() - before.size());
    const auto df2 = static_cast<double>(79 - after.size());
    CHECK_THAT(step.wilks, WithinRel(wilks(data, after), 1e-9));
    CHECK_THAT(step.f, WithinRel((wilks(data, before) / wilks(data, after) - 1) * df2 / df1, 1e-7));
    before = after;
  }
  options.max_features = 1;
  options.groups.assign(7, 0);
  CHECK(select_features(data.X, data.y, options).features().size() == 7);
  options.groups.pop_back();
  CHECK_REFUSED(select_features(data.X, data.y, options), size_mismatch, "groups has 6");
}

TEST_CASE("a feature that leaves and enters again is listed once, by its last entry") {
  CHECK(separa::Selection(3, {{2, true}, {0, true}, {2, false}, {2, true}}).features() == Indices{0, 2});
}

TEST_CASE("selection refuses bad input by name") {
  Sample data = support::gaussian_classes(30, GENERATE(3, 80), 2, 4, 20);
  CHECK_REFUSED(select_features(data.X, data.y, {0}), invalid_option, "max_features");
  CHECK_REFUSED(select_features(data.X, data.y, {{}, true, 15}), invalid_option, "enter must be");
  CHECK_REFUSED(select_features(data.X, std::vector<int>(30)), class_count, "one class");
  CHECK_REFUSED(select_features(data.X, data.y, std::vector<double>(30)), too_few_rows, "weights are 0");
  const separa::Selection chosen = select_features(data.X, data.y);
  CHECK_REFUSED(chosen.transform(MatrixXd(MatrixXd::Ones(2, 2))), size_mismatch, "2 columns");
  const Index j = chosen.features().at(0);
  data.X(7, j) = std::nan("");
  CHECK_REFUSED(chosen.transform(data.X), not_finite, "row 7, column " + std::to_string(j));
  CHECK_REFUSED(select_features(data.X, data.y), not_finite, "row 7, column " + std::to_string(j));
}

}  // namespace selection_test
