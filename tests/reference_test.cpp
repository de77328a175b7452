// Agreement with R and scikit-learn on public data.
#include "support/datasets.hpp"
#include "support/trials.hpp"

namespace reference_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using separa::Shrinkage;

/// With each label replaced by its position among the classes.
Sample encoded(const Table& table, const Json& classes) {
  Sample sample{table.X, {}};
  for (const std::string& label : table.y) {
    sample.y.push_back(static_cast<int>(std::find(classes.begin(), classes.end(), label) - classes.begin()));
  }
  return sample;
}

struct Problem {
  explicit Problem(const Dataset& set)
      : reference(set.reference),
        train(encoded(set.train, reference["classes"])),
        test(encoded(set.scored(), reference["classes"])),
        part(set.test ? "test" : "train") {}

  Classification fit(Model model, const Choices& choices = {}, const Route& route = {}) const {
    return classify(model, route, train, test.X, choices);
  }

  Json reference;
  Sample train;
  Sample test;       ///< The training rows, where there is no test set.
  std::string part;  ///< The reference's name for `test`.
};

MatrixXd confusion(const Sample& rows, const Classification& got) {
  MatrixXd counts = MatrixXd::Zero(got.posteriors.cols(), got.posteriors.cols());
  for (std::size_t i = 0; i < rows.y.size(); ++i) ++counts(rows.y[i], got.labels[i]);
  return counts;
}

int errors(const Sample& rows, const Classification& got) {
  return static_cast<int>(rows.y.size()) - static_cast<int>(confusion(rows, got).trace());
}

/// Runs `check` on each set that is at hand.
template <class Check>
void for_each_set(std::initializer_list<const char*> names, const Check& check) {
  for (const char* name : names) {
    INFO(name);
    if (const auto set = load_dataset(name)) check(*set);
  }
}

const auto labeled_sets = {"iris", "wdbc", "digits", "default", "khan", "smarket", "vowel", "waveform"};

Choices unshrunk() {
  Choices choices;
  choices.shrinkage = Shrinkage::none();
  return choices;
}

/// Posteriors on every route, and in double the confusion tables too.
void check_predictions(const Problem& problem, Model model, const Json& expected) {
  const bool wide = problem.train.X.cols() > problem.train.X.rows();
  for (const Route& route : wide ? row_routes : all_routes) {
    INFO(route.name());
    const Classification got = problem.fit(model, unshrunk(), route);
    CHECK(absolute_error(got.posteriors.topRows(20), to_matrix(expected["posteriors"])) <=
          route.pick(1e-8, 1e-3));
    if (!route.single) CHECK(confusion(problem.test, got) == to_matrix(expected[problem.part]["confusion"]));
  }
  const Classification refit = classify(model, {}, problem.train, problem.train.X, unshrunk());
  CHECK(confusion(problem.train, refit) == to_matrix(expected["train"]["confusion"]));
}

TEST_CASE("PCA matches prcomp, with constant columns left in", "[reference]") {
  const auto check = [](const Dataset& set) {
    for (const bool standardize : {false, true}) {
      const Json& expected = set.reference["pca"][standardize ? "scaled" : "unscaled"];
      const MatrixXd variances = to_matrix(expected["variances"]);
      separa::PcaOptions options;
      options.standardize = standardize;
      for (const Route& route : row_routes) {
        INFO(route.name() << ", standardized: " << standardize);
        const Decomposition got = decompose(route, set.train.X, set.train.X.topRows(1), options);
        const double tolerance = route.pick(1e-8, 1e-4);
        const MatrixXd loadings = to_matrix(expected["loadings"]).transpose();
        CHECK(entrywise_error(got.variances.head(variances.size()), variances) <= tolerance);
        CHECK(entrywise_error(got.shares.head(variances.size()),
                              variances / expected["total_variance"].get<double>()) <= tolerance);
        CHECK(absolute_error(signed_like(got.components.leftCols(2), loadings), loadings) <= tolerance);
      }
    }
  };
  for_each_set(labeled_sets, check);
  for_each_set({"usarrests"}, check);
}

TEST_CASE("LDA matches MASS, with constant columns left in", "[reference]") {
  for_each_set(labeled_sets, [](const Dataset& set) {
    const Problem problem(set);
    const Json& expected = problem.reference["lda"];
    check_predictions(problem, Model::lda, expected);

    const Classification got = problem.fit(Model::lda, unshrunk());
    const auto classes = static_cast<double>(got.classes.size());
    const double scale = (classes - 1) / (static_cast<double>(problem.train.X.rows()) - classes);
    CHECK(entrywise_error(got.eigenvalues, scale * to_matrix(expected["svd"]).cwiseAbs2()) <= 1e-8);
    CHECK(got.report.ignored_features == expected["dropped_columns"].get<std::vector<Index>>());
    if (!expected["scaling"].is_null()) {
      const MatrixXd directions = to_matrix(expected["scaling"]);
      CHECK(relative_error(signed_like(got.directions, directions), directions) <= 1e-8);
    }
  });
}

TEST_CASE("LDA in fewer directions makes the errors that MASS makes", "[reference]") {
  for_each_set(labeled_sets, [](const Dataset& set) {
    const Problem problem(set);
    const Json& expected = problem.reference["lda"];
    Choices choices = unshrunk();
    for (std::size_t j = 0; j < expected["svd"].size(); ++j) {
      choices.components = static_cast<Index>(j) + 1;
      CHECK(errors(problem.test, problem.fit(Model::lda, choices)) ==
            expected[problem.part + "_errors_by_dimension"][j].get<int>());
      CHECK(errors(problem.train, classify(Model::lda, {}, problem.train, problem.train.X, choices)) ==
            expected["train_errors_by_dimension"][j].get<int>());
    }
  });
}

TEST_CASE("Fisher's discriminant classifies as MASS's LDA does", "[reference]") {
  for_each_set({"wdbc", "default", "smarket"}, [](const Dataset& set) {
    check_predictions(Problem(set), Model::fisher, set.reference["lda"]);
  });
}

TEST_CASE("QDA matches MASS", "[reference]") {
  for_each_set({"iris", "wdbc", "default", "smarket", "vowel", "waveform"}, [](const Dataset& set) {
    const Problem problem(set);
    const Json& expected = problem.reference["qda"];
    check_predictions(problem, Model::qda, expected);
    // The sets of 10 features or more have classes of under 10 rows a feature. The others get it by default.
    const Choices choices = set.train.X.cols() >= 10 ? textbook_choices() : Choices{};
    CHECK(absolute_error(problem.fit(Model::qda, choices).log_determinants,
                         to_matrix(expected["log_determinants"])) <= 1e-8);
  });
}

TEST_CASE("the shrinkage intensities match scikit-learn", "[reference]") {
  for_each_set(labeled_sets, [](const Dataset& set) {
    const Problem problem(set);
    for (const std::string method : {"ledoit_wolf", "oas"}) {
      Choices choices;
      choices.shrinkage = method == "oas" ? Shrinkage::oas() : Shrinkage::ledoit_wolf();
      CHECK_THAT(problem.fit(Model::lda, choices).report.shrinkage,
                 WithinRel(set.reference["sklearn"][method].get<double>(), 1e-8));
    }
  });
}

TEST_CASE("default LDA makes no test error on the wide khan data, where MASS makes 5", "[reference]") {
  for_each_set({"khan"}, [](const Dataset& set) {
    const Problem problem(set);
    for (const Route& route : row_routes) {
      CHECK(errors(problem.test, problem.fit(Model::lda, {}, route)) == 0);
      CHECK(errors(problem.test, problem.fit(Model::lda, unshrunk(), route)) == 5);
    }
  });
}

TEST_CASE("default QDA fits the singular classes of digits", "[reference]") {
  const Problem problem(*load_dataset("digits"));
  const auto every_other = [&](Index first) {
    Sample half{problem.train.X(Eigen::seq(first, problem.train.X.rows() - 1, 2), Eigen::seqN(0, 64)), {}};
    for (auto i = static_cast<std::size_t>(first); i < problem.train.y.size(); i += 2)
      half.y.push_back(problem.train.y[i]);
    return half;
  };
  const Sample odd = every_other(1);
  for (const Route& route : all_routes) {
    CHECK(errors(odd, classify(Model::qda, route, every_other(0), odd.X)) <= 31);
  }
}

TEST_CASE("pooling from LDA to QDA retraces the published curve on vowel", "[reference]") {
  for_each_set({"vowel"}, [](const Dataset& set) {
    const Problem problem(set);
    std::vector<int> counts;
    for (int tenths = 10; tenths >= 0; --tenths) {
      Choices choices;
      choices.pooling = separa::Pooling::fixed(tenths / 10.0);
      counts.push_back(errors(problem.test, problem.fit(Model::qda, choices)));
    }
    // Hastie, Tibshirani and Friedman (2009), figure 4.7, recomputed.
    CHECK(counts == std::vector<int>{257, 245, 232, 228, 222, 214, 218, 216, 212, 209, 244});
  });
}

}  // namespace reference_test
