// The fixed hard cases in tests/cases.
#include <algorithm>

#include "support/datasets.hpp"
#include "support/errors.hpp"
#include "support/trials.hpp"

namespace cases_test {

using namespace support;
using Eigen::MatrixXd;

class Case {
 public:
  explicit Case(const std::filesystem::path& folder)
      : json_(read_json((folder / "expected.json").string())),
        options_(json_["options"]),
        expect_(json_["expect"]) {
    require_known(options_, {"repeat_rows", "priors", "shrinkage", "pooling", "whiten"});
    const Table table = read_csv((folder / "train.csv").string());
    train_.X = table.X.replicate(options_.value("repeat_rows", 1), 1);
    for (const std::string& label : table.y) train_.y.push_back(std::stoi(label));
    test_ =
        std::filesystem::exists(folder / "test.csv") ? read_csv((folder / "test.csv").string()).X : table.X;
  }

  void check(bool row_major) const {
    const Route route{json_["scalar"] == "float", row_major};
    INFO(route.name());
    if (json_["model"] == "pca") return check_pca(route);
    const Model model = json_["model"] == "lda" ? Model::lda : Model::qda;
    Choices choices;
    choices.priors = options_.value("priors", std::vector<double>{});
    if (options_.value("shrinkage", "") == "none") choices.shrinkage = separa::Shrinkage::none();
    if (options_.value("pooling", "") == "none") choices.pooling = separa::Pooling::none();
    if (!expect_.contains("error")) return check_classifier(classify(model, route, train_, test_, choices));

    require_known(expect_, {"error", "error_class"});
    const bool one_row = expect_["error"].get<std::string>().find("1 row") != std::string::npos;
    CHECK_REFUSED(classify(model, route, train_, test_, choices), singular,
                  "class " + expect_["error_class"].dump() + " ",
                  one_row ? "1 row" : "singular covariance (rank 2 of 3)");
    CHECK(classify(model, route, train_, test_).report.pooling.front() > 0);
  }

 private:
  /// A misspelt key would otherwise check nothing.
  static void require_known(const Json& object, const std::vector<std::string>& keys) {
    for (const auto& item : object.items()) {
      INFO(item.key());
      REQUIRE(std::count(keys.begin(), keys.end(), item.key()) == 1);
    }
  }

  void check_pca(const Route& route) const {
    separa::PcaOptions options;
    options.whiten = options_.value("whiten", false);
    const Decomposition got = decompose(route, train_.X, test_, options);
    require_known(expect_, {"rank", "mean", "variances", "components", "scores"});
    check_equal("rank", got.report.rank);
    check_close("mean", got.mean);
    check_close("variances", got.variances);
    check_close("components", got.components.transpose());
    check_close("scores", got.scores);
  }

  void check_classifier(const Classification& got) const {
    require_known(expect_, {"classes", "labels", "within_rank", "n_discriminants", "posteriors",
                            "log_posteriors", "eigenvalues", "proportions"});
    check_equal("classes", got.classes);
    check_equal("labels", got.labels);
    check_equal("within_rank", got.report.rank);
    check_equal("n_discriminants", got.eigenvalues.size());
    check_close("posteriors", got.posteriors);
    check_close("log_posteriors", got.log_posteriors);
    check_close("eigenvalues", got.eigenvalues);
    check_close("proportions", got.shares);
  }

  void check_equal(const std::string& key, const Json& got) const {
    INFO(key);
    if (expect_.contains(key)) CHECK(got.dump() == expect_[key].dump());
  }

  void check_close(const std::string& key, const MatrixXd& got) const {
    if (!expect_.contains(key)) return;
    INFO(key);
    const MatrixXd expected = to_matrix(expect_[key]);
    REQUIRE((got.rows() == expected.rows() && got.cols() == expected.cols()));
    const Json& tolerance = json_["tolerance"][key];
    const auto allowed = tolerance.value("abs", 0.0) + tolerance.value("rel", 0.0) * expected.array().abs();
    CHECK(largest_entry((got - expected).array() / allowed) <= 1);
  }

  Json json_;
  Json options_;
  Json expect_;
  Sample train_;
  MatrixXd test_;
};

TEST_CASE("every fixed hard case gives its expected values", "[cases]") {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(SEPARA_TEST_DIR "/cases")) {
    if (!entry.is_directory()) continue;
    INFO(entry.path().filename().string());
    const Case hard(entry.path());
    hard.check(false);
    hard.check(true);
    ++count;
  }
  CHECK(count >= 16);
}

}  // namespace cases_test
