#include <clocale>
#include <cstdint>
#include <fstream>
#include <separa/json.hpp>
#include <sstream>

#include "support/compare.hpp"
#include "support/datasets.hpp"
#include "support/random.hpp"
#include "support/textbook.hpp"

namespace json_test {

using separa::ErrorCode;
using support::Json;
using support::Sample;
using Lda = separa::Lda<>;

constexpr separa::SaveOptions with_covariance{true};

template <class Model>
std::string text_of(const Model& model, const separa::SaveOptions& options = with_covariance) {
  std::ostringstream out;
  separa::save(model, out, options);
  return out.str();
}

separa::SaveOptions binary() {
  separa::SaveOptions options = with_covariance;
  options.binary = true;
  return options;
}

template <class Model>
Model reloaded(const Model& model) {
  return separa::load<Model>(std::istringstream(text_of(model)));
}

/// The message with which loading is refused.
template <class Model = Lda>
std::string refusal(const std::string& text, ErrorCode code = ErrorCode::bad_file,
                    std::size_t limit = separa::default_file_limit) {
  try {
    separa::load<Model>(std::istringstream(text), limit);
  } catch (const separa::Error& error) {
    CHECK(error.code() == code);
    return error.what();
  }
  return "it was loaded";
}

template <class Model, class Matrix>
void check_same_bits(const Model& model, const Matrix& X) {
  const Model loaded = reloaded(model);
  CHECK(loaded.decision_function(X) == model.decision_function(X));
  CHECK(loaded.predict(X) == model.predict(X));
  CHECK(loaded.predict_one(X.row(0)) == model.predict_one(X.row(0)));
  CHECK(loaded.means() == model.means());
  CHECK(text_of(loaded) == text_of(model));
  CHECK(text_of(separa::load<Model>(std::istringstream(text_of(model, binary())))) == text_of(model));
}

/// With a constant column, a separating column and a separating combination of two.
Sample singular_sample() {
  Sample sample = support::gaussian_classes(60, 6, 2, 3);
  const Eigen::VectorXd labels = Eigen::Map<const Eigen::VectorXi>(sample.y.data(), 60).cast<double>();
  sample.X.col(1).setConstant(7);
  sample.X.col(2) = labels;
  sample.X.col(3) = sample.X.col(4) + labels;
  return sample;
}

TEST_CASE("a loaded model of tall data gives the same bits, whatever the data needed") {
  Sample far = support::gaussian_classes(90, 5, 2, 2);
  far.X.array() += 1e9;
  const auto shrinkage =
      GENERATE(separa::Shrinkage::automatic(), separa::Shrinkage::none(), separa::Shrinkage::fixed(0.3));
  for (const auto& [X, y] : {support::gaussian_classes(90, 2, 2, 1), far, singular_sample(),
                             support::gaussian_classes(12, 40, 2, 4)}) {
    separa::LdaOptions linear;
    separa::QdaOptions quadratic;
    linear.shrinkage = quadratic.shrinkage = shrinkage;
    const auto lda = separa::fit_lda(X, y, linear);
    const auto qda = separa::fit_qda(X, y, quadratic);
    const auto fisher = separa::fit_fisher(X, y, linear);
    check_same_bits(lda, X);
    check_same_bits(qda, X);
    check_same_bits(fisher, X);
    const auto bare = separa::load<Lda>(std::istringstream(text_of(lda, {})));
    CHECK(support::absolute_error(bare.predict_proba(X), lda.predict_proba(X)) <= 1e-9);
    CHECK(support::relative_error(bare.transform(X), lda.transform(X)) <= 1e-9);
    CHECK(reloaded(lda).transform(X) == lda.transform(X));
    CHECK(reloaded(lda).mahalanobis(X) == lda.mahalanobis(X));
    CHECK(reloaded(lda).covariance() == lda.covariance());
    CHECK(reloaded(qda).covariance(1) == qda.covariance(1));
    CHECK(reloaded(fisher).threshold() == fisher.threshold());
    CHECK(reloaded(lda).report().separating_features == lda.report().separating_features);

    separa::PcaOptions options;
    options.standardize = options.whiten = true;
    const auto pca = separa::fit_pca(X, options);
    CHECK(reloaded(pca).transform(X) == pca.transform(X));
    CHECK(reloaded(pca).explained_variance_ratio() == pca.explained_variance_ratio());
  }
}

TEST_CASE("a loaded model keeps its priors, its number of directions, and float") {
  const auto [X, y] = support::gaussian_classes(120, 4, 4, 5);
  separa::LdaOptions options;
  options.priors = {0.5, 0, 0.25, 0.25};
  options.components = 1;
  const auto lda = separa::fit_lda(X, y, options);
  check_same_bits(lda, X);
  CHECK(reloaded(lda).directions().cols() == 1);
  check_same_bits(lda.cast<float>(), Eigen::MatrixXf(X.cast<float>()));
  const auto pca = separa::fit_pca(X).cast<float>();
  CHECK(reloaded(pca).components() == pca.components());
}

TEST_CASE("a loaded MDA gives the same bits, and the same subclasses") {
  auto [X, y] = support::gaussian_classes(200, 3, 4, 6, 8);
  for (int& label : y) label %= 2;
  separa::MdaOptions options;
  options.subclasses = 2;
  const auto mda = separa::fit_mda(X, y, options);
  check_same_bits(mda, X);
  CHECK(reloaded(mda).predict_subclass(X) == mda.predict_subclass(X));
}

TEST_CASE("models with nothing to find can be saved") {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Ones(4, 3);
  CHECK(reloaded(separa::fit_pca(X)).components().cols() == 0);
  check_same_bits(separa::fit_lda(X, std::vector<int>{0, 1, 1, 1}), X);
  CHECK(reloaded(separa::Moments(3)).count() == 0);
  CHECK(reloaded(separa::ClassMoments<int>(3)).features() == 3);
}

TEMPLATE_TEST_CASE("a stream that is saved and resumed ends with the same bits", "",
                   separa::PooledMoments<int>, separa::ClassMoments<int>) {
  Sample first = singular_sample();
  first.X.array() += 1e6;
  const auto [X, y] = support::gaussian_classes(70, 6, 3, 7);
  TestType running(6);
  running.add(first.X, first.y) *= 0.9;
  TestType resumed = reloaded(running);
  using separa::detail::Access;
  REQUIRE(Access::statistic(resumed).faded.size() > 0);
  CHECK(Access::statistic(resumed).faded == Access::statistic(running).faded);
  CHECK(resumed.add(X, y).within_scatter() == running.add(X, y).within_scatter());
  CHECK(resumed.means() == running.means());
  CHECK(resumed.rows() == 130);
  CHECK(reloaded(running.total()).scatter() == running.total_scatter());
}

enum class Color : std::int8_t { red = -3, green = 100 };

template <class Label>
separa::PooledMoments<Label> moments_of(const std::vector<Label>& classes) {
  const auto groups = static_cast<Eigen::Index>(classes.size());
  separa::detail::Statistic statistic(separa::detail::Scatter::pooled, 1, groups);
  statistic.counts.setOnes();
  return separa::detail::Access::make<separa::PooledMoments<Label>>(classes, statistic);
}

template <class Label>
void check_labels(const std::vector<Label>& classes) {
  CHECK((reloaded(moments_of(classes)).classes() == classes));
}

TEST_CASE("labels of every kind survive") {
  check_labels<bool>({false, true});
  check_labels<Color>({Color::red, Color::green});
  check_labels<float>({-0.1F, 3e38F});
  check_labels<std::uint64_t>({0, UINT64_MAX});
  check_labels<std::string>({"", "\"" + std::string(40, '[') + "\\", "ros\xC3\xA9"});
}

TEST_CASE("labels that the requested type cannot hold are refused") {
  const std::string text = text_of(moments_of<int>({-1, 300}));
  CHECK_THAT(refusal<separa::PooledMoments<Color>>(text), ContainsSubstring("holds 300"));
  CHECK_THAT(refusal<separa::PooledMoments<std::uint64_t>>(text), ContainsSubstring("holds -1"));
  CHECK_THAT(refusal<separa::PooledMoments<std::string>>(text), ContainsSubstring("not text"));
  Json document = Json::parse(text);
  document["classes"][1] = 1e300;
  CHECK_THAT(refusal<separa::PooledMoments<float>>(document.dump()), ContainsSubstring("not a float"));
}

TEST_CASE("a save that cannot succeed is an error") {
  std::ostringstream out;
  CHECK_THROWS_WITH(separa::save(moments_of<std::string>({"ros\xE9"}), out), ContainsSubstring("UTF-8"));
  separa::SelectionStep step{};
  step.entered = true;
  step.f = HUGE_VAL;
  CHECK_THROWS_WITH(separa::save(separa::Selection(1, {step}), out), ContainsSubstring("holds inf"));
  CHECK(out.str().empty());
  CHECK_THROWS_WITH(separa::save(separa::Moments(1), std::ofstream(SEPARA_TEST_DIR)),
                    ContainsSubstring("writing failed"));
}

Lda small_lda() {
  const auto [X, y] = support::gaussian_classes(30, 3, 2, 8);
  return separa::fit_lda(X, y);
}

TEST_CASE("a file is written only if it can be read under the same limit") {
  separa::SaveOptions options = GENERATE(separa::SaveOptions{}, binary());
  const std::string text = text_of(small_lda(), options);
  options.most_bytes = text.size();
  CHECK(separa::load<Lda>(std::istringstream(text_of(small_lda(), options)), text.size()).features() == 3);
  --options.most_bytes;
  std::ostringstream out;
  CHECK_THROWS_WITH(separa::save(small_lda(), out, options), ContainsSubstring("SaveOptions::most_bytes"));
  CHECK(out.str().empty());
}

TEST_CASE("the coefficients and intercepts in a file give the textbook's posteriors") {
  const auto [X, y] = support::gaussian_classes(60, 3, 2, 9);
  for (const Json& file :
       {separa::to_json(separa::fit_lda(X, y)), separa::to_json(separa::fit_fisher(X, y))}) {
    const Eigen::MatrixXd slopes = support::to_matrix(file["coefficients"]);
    const double intercept = file["intercepts"][1].get<double>() - file["intercepts"][0].get<double>();
    const Eigen::ArrayXd odds =
        (X.lazyProduct((slopes.row(1) - slopes.row(0)).transpose()).array() + intercept).exp();
    CHECK(support::absolute_error((odds / (1 + odds)).matrix(),
                                  textbook::lda_posteriors(X, textbook::summarize(X, y)).col(1)) <= 1e-12);
  }
  CHECK(separa::to_json(small_lda().with_priors({0, 1}))["intercepts"][0].is_null());
}

TEST_CASE("a regular covariance stands in a file once, as one triangle") {
  auto [X, y] = support::gaussian_classes(300, 20, 3, 10);
  X.col(5).setConstant(1);
  y[0] = 3;  // A class of one row takes the pooled covariance.
  const auto qda = separa::fit_qda(X, y);
  const Json file = separa::to_json(qda);
  const std::size_t triangles = 4 * (20 * 21 / 2);
  CHECK(Json{file["pooled"], file["per_class"]}.flatten().size() <= triangles + 20);
  check_same_bits(qda, X);
}

TEST_CASE("loaded moments of a singular class that pooling cannot mend are refused by QDA") {
  Eigen::MatrixXd X = support::normal_matrix(30, 2, 3);
  X.col(1).head(10).setZero();
  std::vector<int> y(30);
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = static_cast<int>(i / 10);
  Json document = separa::to_json(separa::ClassMoments<int>(2).add(X, y));
  document["mean_weights"] = {3e-308, 1.0, 1.0};  // The first class's effective size overflows.
  const auto moments = separa::from_json<separa::ClassMoments<int>>(document);
  CHECK_THROWS_WITH(separa::fit_qda(moments), ContainsSubstring("pooling leaves class 0 singular"));
}

TEST_CASE("a whitening that the covariance does not give is kept through saving") {
  Json document = separa::to_json(small_lda(), with_covariance);
  document["pooled"]["whitening"] = Json::parse("[[2, 0, 0], [1, 2, 0], [1, 1, 2]]");
  document["pooled"]["triangular"] = true;
  CHECK(separa::to_json(separa::from_json<Lda>(document), with_covariance)["pooled"] == document["pooled"]);
}

TEST_CASE("a file that is cut short anywhere is refused") {
  const std::string text = GENERATE(text_of(small_lda()), text_of(small_lda(), binary()));
  for (std::size_t length = 3; length + 1 < text.size(); ++length) {
    REQUIRE_THAT(refusal(text.substr(0, length)), ContainsSubstring("cut short"));
  }
}

TEST_CASE("what is not a saved model is refused, with the cause") {
  const std::string text = text_of(small_lda());
  CHECK_THAT(refusal(""), ContainsSubstring("empty"));
  CHECK_THAT(refusal("x,y\n1,2\n"), ContainsSubstring("not valid JSON"));
  CHECK_THAT(refusal(text + text), ContainsSubstring("not valid JSON"));
  CHECK_THAT(refusal("[1]"), ContainsSubstring("not a file of separa's"));
  CHECK_THAT(refusal(std::string(1'000'000, '[')), ContainsSubstring("nested more than 16"));
  // In MessagePack, \x81\xA1 opens a map whose one key is the next byte, and \x91 an array of one.
  CHECK_THAT(refusal("\x81\xA1k" + std::string(1'000'000, '\x91')), ContainsSubstring("nested more than 16"));
  CHECK_THAT(refusal("\x81\xA1k\xDD\xFF\xFF\xFF\xFF"), ContainsSubstring("cut short"));
  CHECK_THAT(refusal("\x81\xA1k\xA1\xE9"), ContainsSubstring("not UTF-8"));
  CHECK_THAT(refusal(text_of(small_lda(), binary()) + "x"), ContainsSubstring("not valid MessagePack"));
  CHECK_THAT(refusal(text, ErrorCode::too_large, 100), ContainsSubstring("limit of 100 bytes"));
  CHECK_THAT(refusal<separa::Qda<>>(text), ContainsSubstring("type is lda, but qda"));
  CHECK_THAT(refusal<separa::Lda<float>>(text), ContainsSubstring("scalar is double, but float"));
  CHECK_THROWS_WITH(
      (separa::load<separa::Pca<double, 2>>(std::ifstream(SEPARA_TEST_DIR "/saved/v2/pca.json"))),
      ContainsSubstring("4 features, but 2"));
  CHECK_THROWS_WITH(separa::load<Lda>(std::ifstream(SEPARA_TEST_DIR "/absent.json")),
                    ContainsSubstring("exists"));
  CHECK_THROWS_AS(separa::load<Lda>(std::ifstream(SEPARA_TEST_DIR)), separa::Error);
}

TEST_CASE("an inconsistent file is refused, and the field is named") {
  const auto [where, value, message] = GENERATE(table<const char*, const char*, const char*>({
      {"/version", "4", "format version 4"},
      {"/features", "2000000000", "\"means\" has an array of 3"},
      {"/features", "-1", "\"features\" must be positive"},
      {"/classes", "[1, 1]", "\"classes\" must ascend"},
      {"/classes", "[0, 1, 2]", "\"priors\" has an array of 2 where one of 3"},
      {"/classes", "[0, 1.5]", "\"classes\" holds 1.5"},
      {"/degrees_of_freedom", "0", "\"degrees_of_freedom\" must be positive"},
      {"/report/rank", "4", "\"report.rank\" must be from 0"},
      {"/report/separating_directions", "-1", "\"report.separating_directions\" must be from 0"},
      {"/report/shrinkage", "1.5", "\"report.shrinkage\" must be from 0 to 1"},
      {"/priors", "[0.5, 0.6]", "sum to 1"},
      {"/counts/0", "0", "\"counts\" must be positive"},
      {"/means/1/2", "null", "\"means\" holds a JSON null"},
      {"/mean_remainders/0/0", "1e300", "overflows"},
      {"/report/separating_features", "[3]", "\"report.separating_features\" names a feature"},
      {"/report/ignored_features", "[0]", "\"report.rank\" must not exceed"},
      {"/report/rank", "2", "of the report's rank"},
      {"/components", "2", "\"components\" must be from 1"},
      {"/resolution/0", "-1", "\"resolution\" must not be negative"},
      {"/pooled/separating_gains", "[1]", "\"pooled.separating_gains\" has an array of 1"},
      {"/pooled/whitening", "[[1, 0, 0]]", "\"pooled.whitening\" has an array of 1 where one of 3"},
      {"/pooled/covariance/1/0", "1e9", "positive definite"},
      {"/pooled/covariance/1/1", "-1", "negative variance"},
      {"/report", "7", "\"report.rank\" is missing"},
  }));
  Json document = separa::to_json(small_lda(), with_covariance);
  document[Json::json_pointer(where)] = Json::parse(value);
  CHECK_THAT(refusal(document.dump()), ContainsSubstring(message));
}

// Hidden, since it needs the locale that tests/saved/CMakeLists.txt compiles.
TEST_CASE("a decimal point of two bytes never changes a number", "[.][locale]") {
  const Lda lda = small_lda();
  REQUIRE(std::setlocale(LC_NUMERIC, "ps_AF.UTF-8") != nullptr);
  CHECK_THAT(refusal(text_of(lda)), ContainsSubstring("decimal point of several bytes"));
  CHECK(separa::load<Lda>(std::istringstream(text_of(lda, binary()))).coefficients() == lda.coefficients());
  const std::string text = text_of(lda);
  std::setlocale(LC_NUMERIC, "C");
  CHECK(text == text_of(lda));
}

TEST_CASE("keys that a program adds to a file are ignored") {
  Json document = separa::to_json(small_lda(), with_covariance);
  document["columns"] = {"a", "b", "c"};
  CHECK(separa::load<Lda>(std::istringstream(document.dump(2))).coefficients() == small_lda().coefficients());
}

}  // namespace json_test
