// The hidden tests run a compiler; see export/CMakeLists.txt.
#include <sstream>

#include "export/program.hpp"
#include "separa/explain.hpp"
#include "separa/json.hpp"
#include "support/datasets.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace export_test {

using Eigen::Index;
using Eigen::MatrixXd;

constexpr double float_tolerance = 2e-4;
constexpr double double_tolerance = 1e-9;

template <class Model>
void add_both(Program& program, const std::string& name, const Model& model, const MatrixXd& X) {
  program.add_classifier<float>(name, model, X, float_tolerance);
  program.add_classifier<double>(name + "_double", model, X, double_tolerance);
}

template <class Model>
void add_with_transform(Program& program, const std::string& name, const Model& model, const MatrixXd& X) {
  add_both(program, name, model, X);
  program.add_transform<float>(name, model, X, 1e-5);
  program.add_transform<double>(name + "_double", model, X, 1e-12);
}

TEST_CASE("exported models agree with the library on the reference sets", "[.][compiled]") {
  Program program("exported_reference");
  for (const std::string name : {"iris", "wdbc", "digits"}) {
    const support::Table table = support::load_dataset(name)->train;
    const MatrixXd X = table.X.topRows(150);
    add_with_transform(program, name + "_lda", separa::fit_lda(table.X, table.y), X);
    add_both(program, name + "_qda", separa::fit_qda(table.X, table.y), X);
    separa::PcaOptions options;
    options.components = 3;
    options.standardize = options.whiten = name == "wdbc";
    const auto pca = separa::fit_pca(table.X, options);
    program.add_header<float>(name + "_pca", pca);
    program.add_transform<float>(name + "_pca", pca, X, 1e-5);
  }
  program.add_check("IRIS_LDA_FEATURES == 4 && IRIS_LDA_CLASSES == 3 && IRIS_LDA_COMPONENTS == 2");
  program.add_check(
      R"(!strcmp(iris_qda_class_name(2), "virginica") && !strcmp(iris_pca_feature_name(3), "x3"))");
  program.run();
}

/// The same model, with one class whitened by a full matrix, as where its Cholesky factor does not serve.
separa::Qda<> with_a_full_factor(const separa::Qda<>& qda) {
  auto fitted = separa::detail::Access::fitted(qda);
  separa::detail::Estimate estimate = *fitted.estimate;
  separa::detail::Factor& factor = std::get<separa::detail::Whitener::Tall>(estimate.classes[1].form);
  factor = {factor.matrix.rowwise().reverse(), false};
  fitted.estimate = std::make_shared<const separa::detail::Estimate>(estimate);
  return separa::detail::Access::make<separa::Qda<>>(fitted);
}

TEST_CASE("exported models agree with the library on awkward data", "[.][compiled]") {
  Program program("exported_awkward");
  const auto add = [&program](const std::string& name, const MatrixXd& X, const std::vector<int>& y,
                              const MatrixXd& T) {
    add_with_transform(program, name + "_lda", separa::fit_lda(X, y), T);
    add_both(program, name + "_qda", separa::fit_qda(X, y), T);
  };
  const auto [X, y] = support::gaussian_classes(120, 5, 3, 1);
  const MatrixXd offset = X.array() + 1e5;
  add("offset", offset, y, offset);
  MatrixXd marked = X;
  MatrixXd distant = X;
  for (Index i = 0; i < X.rows(); ++i) {
    marked.row(i).head(3) << 7, i % 3 == 0 ? 1 : 0, X(i, 3) + X(i, 4);
    if (i % 3 == 0) distant.row(i).array() += 1e6;
  }
  add("marked", marked, y, marked);
  add("distant", distant, y, distant);
  add("narrow", X.leftCols(2), y, X.leftCols(2));
  const support::Sample wide = support::gaussian_classes(45, 70, 3, 2, 1);
  add("wide", wide.X.topRows(24), {wide.y.begin(), wide.y.begin() + 24}, wide.X.bottomRows(21));
  add_both(program, "mixed_factors", with_a_full_factor(separa::fit_qda(X, y)), X);
  const MatrixXd constant = MatrixXd::Ones(120, 2);
  add_both(program, "constant_lda", separa::fit_lda(constant, y), constant);
  add_both(program, "constant_qda", separa::fit_qda(constant, y), constant);

  separa::LdaOptions reduced;
  reduced.components = 1;
  add_with_transform(program, "reduced", separa::fit_lda(X, y, reduced), X);
  add_both(program, "excluded", separa::fit_lda(distant, y).with_priors({0, 0.3, 0.7}), X);
  separa::MdaOptions mixture;
  mixture.subclasses = 3;
  const auto mda = separa::fit_mda(X, y, mixture);
  add_with_transform(program, "mda", mda, X);
  add_both(program, "mda_excluded", mda.with_priors({0, 0.3, 0.7}), X);
  const support::Sample two = support::gaussian_classes(60, 3, 2, 3);
  add_with_transform(program, "fisher", separa::fit_fisher(two.X, two.y), two.X);
  program.run();
}

TEST_CASE("exported models agree with the library however they were made", "[.][compiled]") {
  Program program("exported_origins");
  const auto [X, y] = support::gaussian_classes(60, 12, 3, 4);
  const MatrixXd T = support::gaussian_classes(20, 12, 3, 5).X;
  separa::ClassMoments<int> moments(12);
  moments.add(X, y);
  const auto tuned = separa::fit_lda(X, y);
  REQUIRE(tuned.report().score_scale != 1);
  add_both(program, "tuned", separa::AnyClassifier<double, int>(tuned.with_priors({0.7, 0.2, 0.1})), T);
  const auto mda = separa::fit_mda(X, y, separa::MdaOptions{{0.7, 0.2, 0.1}, 2});
  REQUIRE(mda.report().score_scale != 1);
  add_both(program, "tuned_mda", mda, T);
  add_both(program, "tuned_pipeline",
           separa::fit_pipeline(X, y, separa::PcaOptions{10}, separa::LdaOptions{}), T);
  add_both(program, "moments_lda", separa::fit_lda(moments).with_priors({0.7, 0.3, 0}), T);
  add_both(program, "moments_qda", separa::fit_qda(moments).with_priors({0.7, 0.2, 0.1}), T);

  const support::Sample wide = support::gaussian_classes(30, 70, 3, 6);
  const MatrixXd fresh = support::normal_matrix(10, 70, 7);
  const auto lda = separa::fit_lda(wide.X, wide.y, Eigen::VectorXd::LinSpaced(30, 0.5, 2));
  separa::SaveOptions whole;
  whole.covariance = true;
  add_both(program, "loaded", separa::from_json<separa::Lda<>>(separa::to_json(lda, whole)), fresh);
  add_both(program, "loaded_qda",
           separa::from_json<separa::Qda<>>(separa::to_json(separa::fit_qda(wide.X, wide.y))), fresh);
  const auto bare = separa::from_json<separa::Lda<>>(separa::to_json(lda));
  program.add_header<double>("bare", bare);
  program.add_calls<double>("bare", "predict_proba", fresh, lda.predict_proba(fresh), double_tolerance);
  CHECK_REFUSED(separa::write_c(bare, std::ostringstream(), "m", {false, {}, 3}), invalid_option,
                "covariance");
  program.run();
}

TEST_CASE("exported pipelines and their steps agree with the library", "[.][compiled]") {
  Program program("exported_pipelines");
  const auto [X, y] = support::gaussian_classes(150, 8, 3, 6);
  const MatrixXd T = support::gaussian_classes(30, 8, 3, 7).X;
  using Steps = std::vector<separa::StepOptions>;
  const separa::SelectionOptions selection;
  const separa::KernelOptions kernel{20};
  const auto fit = [&X = X, &y = y](const Steps& steps) {
    return separa::fit_pipeline(X, y, steps, separa::LdaOptions{});
  };
  add_with_transform(program, "linear", fit({separa::PcaOptions{6}, selection}), T);
  add_with_transform(program, "no_steps", fit({}), T);
  const auto curved = fit({selection, kernel, separa::PcaOptions{5}});
  add_with_transform(program, "curved", curved, T);
  add_both(program, "quadratic", separa::Pipeline(curved.steps(), separa::fit_qda(curved.preprocess(X), y)),
           T);

  const auto add_alone = [&](const std::string& name, const auto& step) {
    program.add_header<double>(name, step);
    program.add_transform<double>(name, step, T, 1e-10);
  };
  add_alone("selection", separa::select_features(X, y));
  add_alone("kernel", separa::fit_kernel_map(X, kernel));
  program.add_header<double>("steps", curved.steps());
  program.add_calls<double>("steps", "transform", T, curved.preprocess(T), 1e-10);
  program.run();
}

TEST_CASE("an exported PCA gives the library's T2 and Q", "[.][compiled]") {
  Program program("exported_residuals");
  const MatrixXd X = support::on_grid(support::gaussian_classes(60, 6, 3, 8).X *
                                      support::random_units(6, 1, 1).asDiagonal());
  const MatrixXd T = X.bottomRows(20);
  int number = 0;
  for (const separa::PcaOptions& options : {separa::PcaOptions{2}, {3, {}, true}, {3, {}, true, true}, {6}}) {
    const auto pca = separa::fit_pca(X.topRows(40), options);
    const std::string name = "pca" + std::to_string(++number);
    program.add_t2_q<float>(name, pca, T, separa::hotelling_t2(pca, T), separa::q_residuals(pca, T), 1e-4);
    program.add_t2_q<double>(name + "_double", pca, T, separa::hotelling_t2(pca, T),
                             separa::q_residuals(pca, T), 1e-11);
  }
  const auto first = separa::fit_pca(X, 4);
  const auto second = separa::fit_pca(first.transform(X), {2, {}, true});
  const MatrixXd scores = first.transform(T);
  const std::vector<separa::Pipeline<separa::Lda<>>::Step> steps{first, second};
  program.add_t2_q<double>("after_step", steps, T, separa::hotelling_t2(second, scores),
                           separa::q_residuals(second, scores), 1e-11);
  program.add_header<double>("folded", steps);
  program.add_calls<double>("folded", "transform", T, second.transform(scores), 1e-11);
  program.run();
}

/// Start and end times within one year, of which only the difference tells the classes apart.
support::Sample start_and_end_times() {
  support::Sample sample = support::gaussian_classes(200, 3, 2, 9);
  sample.X.col(0) = 1.7e9 + 1.5e7 * support::uniform_matrix(200, 1, 1).array();
  sample.X.col(1) += sample.X.col(0) + Eigen::VectorXd{{10, 13}}.replicate(100, 1);
  return sample;
}

template <class Model>
bool takes_double(const Model& model, const separa::ExportOptions& options = {}) {
  std::ostringstream out;
  const bool reported = separa::write_c(model, out, "m", options).takes_double;
  CHECK_THAT(out.str(),
             ContainsSubstring(reported ? "_is_finite(const double* x)" : "_is_finite(const float* x)"));
  return reported;
}

TEST_CASE("a header takes double where float would spoil its model, and only there") {
  const auto [X, y] = start_and_end_times();
  const separa::LdaOptions lda;
  CHECK(takes_double(separa::fit_lda(X, y)));
  CHECK(takes_double(separa::fit_qda(X, y)));
  CHECK(takes_double(separa::fit_pca(X)));
  CHECK(takes_double(separa::fit_pipeline(X, y, separa::PcaOptions{}, lda)));

  // The start alone is well resolved, and the first component ignores the difference.
  CHECK_FALSE(takes_double(separa::fit_lda(MatrixXd(X(Eigen::seqN(0, 200), {0, 2})), y)));
  CHECK_FALSE(takes_double(separa::fit_pca(X, 1)));
  separa::ExportOptions options;
  options.distances = true;
  CHECK(takes_double(separa::fit_pca(X, 1), options));

  const support::Sample plain = support::gaussian_classes(60, 2, 2, 1);
  const MatrixXd late = plain.X.array() + 1e8;
  CHECK_FALSE(takes_double(separa::fit_pipeline(plain.X, plain.y, separa::KernelOptions{10}, lda)));
  CHECK(takes_double(separa::fit_pipeline(late, plain.y, separa::KernelOptions{10}, lda)));
  CHECK(takes_double(separa::fit_pipeline(late, plain.y, separa::SelectionOptions{}, lda)));
  for (const std::string name : {"iris", "wdbc"}) {
    const support::Table table = support::load_dataset(name)->train;
    CHECK_FALSE(separa::write_c(separa::fit_lda(table.X, table.y), std::ostringstream(), "m", options)
                    .computes_in_double);
    CHECK_FALSE(
        separa::write_c(separa::fit_qda(table.X, table.y), std::ostringstream(), "m").computes_in_double);
  }
}

TEST_CASE("a header of times agrees with its model, and needs a real double", "[.][compiled]") {
  const auto [X, y] = start_and_end_times();
  const auto lda = separa::fit_lda(X, y);
  Program program("exported_times");
  program.add_classifier<double>("times", lda, X, 1e-6);
  program.run();

  const std::string folder = fresh_folder("exported_short_double");
  const support::Sample plain = support::gaussian_classes(60, 2, 2, 1);
  separa::write_c(lda, folder + "times.h", "times");
  separa::write_c(separa::fit_lda(plain.X, plain.y).with_priors({0, 1}), folder + "plain.h", "plain");
  std::ofstream(folder + "avr.h") << "#include <float.h>\n#include <math.h>\n#undef HUGE_VALF\n"
                                     "#undef DBL_MANT_DIG\n#define DBL_MANT_DIG 24\n";
  const std::string compile = "cd " + folder + " && " + compiler() + " -x c -fsyntax-only -include avr.h ";
  CHECK(succeeds(compile + "plain.h"));
  CHECK(succeeds(compile + "times.h 2>&1 | grep -q 'needs a double of 64 bits'"));
}

/// How many numbers the tables of a header hold.
template <class Model>
Index numbers_in_header(const Model& model) {
  std::ostringstream out;
  separa::write_c(model, out, "m");
  std::istringstream lines(out.str());
  Index count = 0;
  bool in_table = false;
  for (std::string line; std::getline(lines, line);) {
    in_table = line.rfind("static const", 0) == 0 || (in_table && line != "};");
    if (in_table) count += std::count(line.begin(), line.end(), '.');
  }
  return count;
}

TEST_CASE("a linear header holds a center and its directions, and no covariance or step") {
  const auto [X, y] = support::gaussian_classes(120, 40, 3, 1);
  const Index few = 20;  // For each class and direction.
  const separa::LdaOptions lda;
  CHECK(numbers_in_header(separa::fit_lda(X, y)) > 3 * 40);
  CHECK(numbers_in_header(separa::fit_lda(X, y)) < 3 * 40 + few);
  CHECK(numbers_in_header(separa::fit_pipeline(X, y, separa::PcaOptions{30}, lda)) < 3 * 40 + few);
  const separa::SelectionOptions ten{10, false, 1};
  CHECK(numbers_in_header(separa::fit_pipeline(X, y, separa::PcaOptions{30}, ten, lda)) < 3 * 40 + few);
  CHECK(numbers_in_header(separa::fit_pipeline(X, y, ten, separa::PcaOptions{8}, lda)) < 3 * 10 + few);
}

/// What a reader of a QDA's header learns of the one row that has the last column to itself: the cosine
/// between that column of the first class's covariance and the row less its class's mean.
double resemblance_to_rare_row(const separa::QdaOptions& options) {
  constexpr Index p = 12;
  auto [X, y] = support::gaussian_classes(400, p, 2, 3);
  X.col(p - 1).setZero();
  X(0, p - 1) = X(1, p - 1) = 1;
  const auto qda = separa::fit_qda(X, y, options);
  std::ostringstream out;
  separa::write_c(qda, out, "m", {true});
  std::string text = out.str().substr(out.str().find('{', out.str().find("m_whitening")));
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '{' || c == ','; }, ' ');
  std::istringstream numbers(text);
  MatrixXd T = MatrixXd::Zero(p, p);
  for (Index j = 0; j < p; ++j) {
    for (Index i = 0; i <= j; ++i) numbers >> T(i, j);
  }
  REQUIRE(numbers);
  const MatrixXd root = T.triangularView<Eigen::Upper>().solve(MatrixXd::Identity(p, p));
  const Eigen::VectorXd column = (root.transpose() * root.col(p - 1)).head(p - 1);
  return (X.row(0) - qda.means().row(0)).head(p - 1).normalized().dot(column) / (column.norm() + 1e-9);
}

TEST_CASE("a default QDA's header does not spell out a row that is alone in a column") {
  CHECK(std::abs(resemblance_to_rare_row({})) < 1e-3);
  CHECK(resemblance_to_rare_row({{}, separa::Pooling::none(), separa::Shrinkage::none()}) > 0.999);
}

TEST_CASE("exported names stay text, whatever they hold", "[.][compiled]") {
  const std::vector<std::string> names{"\"}; int broken = \\", "*/ /* // $ @work@ %s", "?\?/\n\r\t#error",
                                       "ros\xC3\xA9"
                                       "7 \xFF"};
  const support::Sample sample = support::gaussian_classes(40, 4, 4, 4);
  std::vector<std::string> labels;
  for (const int k : sample.y) labels.push_back(names[static_cast<std::size_t>(k)]);
  const auto lda = separa::fit_lda(sample.X, labels);
  Program program("exported_names");
  program.add_header<float>("odd", lda, {false, names});
  const auto check_bytes = [&program](const std::string& call, const std::string& text) {
    for (std::size_t i = 0; i <= text.size(); ++i) {
      program.add_check("(unsigned char)" + call + '[' + std::to_string(i) +
                        "] == " + std::to_string(static_cast<unsigned char>(text[i])));
    }
  };
  for (std::size_t k = 0; k < names.size(); ++k) {
    check_bytes("odd_feature_name(" + std::to_string(k) + ')', names[k]);
    check_bytes("odd_class_name(" + std::to_string(k) + ')', lda.classes()[k]);
  }
  program.run();
}

TEST_CASE("iris's LDA and QDA each take under 2 KB on a Cortex-M4", "[.][cortex_m4]") {
  const support::Table iris = support::load_dataset("iris")->train;
  const std::string folder = fresh_folder("exported_cortex_m4");
  separa::write_c(separa::fit_lda(iris.X, iris.y), std::ofstream(folder + "lda.h"), "iris",
                  {false, iris.names});
  separa::write_c(separa::fit_qda(iris.X, iris.y), std::ofstream(folder + "qda.h"), "iris",
                  {false, iris.names});
  std::ofstream(folder + "main.c")
      << "const char* classify(const float* x, float* proba) {\n"
         "  return iris_predict(x) < 0 ? 0 : iris_class_name(iris_predict_proba(x, proba));\n"
         "}\n";
  for (const std::string model : {"lda", "qda"}) {
    // The image holds the code, the tables and all that they take from the C library.
    std::ostringstream command;
    command << "cd " << folder << " && " << compiler()
            << " -std=c99 -Os -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 --specs=nano.specs"
               " -nostartfiles -Wl,--gc-sections,--entry=classify -Wall -Wextra -Werror -include "
            << model << ".h main.c -lm -o image.elf && arm-none-eabi-size image.elf | tail -n 1 >size.txt";
    REQUIRE(succeeds(command.str()));
    std::size_t code = 0;
    std::size_t data = 0;
    REQUIRE(std::ifstream(folder + "size.txt") >> code >> data);
    CHECK(code + data < 2000);
  }
}

TEST_CASE("what cannot be exported is refused, and nothing is written") {
  const support::Sample sample = support::gaussian_classes(30, 2, 2, 5);
  const auto lda = separa::fit_lda(sample.X, sample.y);
  std::ostringstream out;
  for (const char* name : {"", "2nd", "_iris", "iris_", "a__b", "my-model", "a */", "ros\xC3\xA9"}) {
    CHECK_REFUSED(separa::write_c(lda, out, name), invalid_option, "start with a letter");
  }
  CHECK_REFUSED(separa::write_c(lda, out, "m", {false, {"a"}}), size_mismatch, "1 feature names for 2");
  const auto huge = separa::fit_lda(MatrixXd(1e100 * sample.X), sample.y);
  CHECK_REFUSED(separa::write_c(huge, out, "m"), out_of_range, "double precision");
  const auto pca = separa::fit_pca(sample.X);
  CHECK_REFUSED(separa::write_c(lda, out, "m", {false, {}, -1}), invalid_option, "0 or more");
  CHECK_REFUSED(separa::write_c(pca, out, "m", {false, {}, 3}), invalid_option, "give a PCA pca_limits");
  CHECK_REFUSED(separa::write_c(lda, out, "m", {false, {}, {}, {{1, 1}}}), invalid_option, "distance_limit");
  CHECK_REFUSED(separa::write_c(separa::Selection(3, {}), out, "m", {false, {}, 3}), invalid_option,
                "have distances");
  CHECK_REFUSED(separa::write_c(separa::Selection(1 << 21, {}), out, "m"), too_large, "2097152 features");
  const std::vector<separa::Pipeline<separa::Lda<>>::Step> unfit{separa::fit_pca(sample.X),
                                                                 separa::Selection(3, {})};
  CHECK_REFUSED(separa::write_c(unfit, out, "m"), size_mismatch, "3");
  CHECK(out.str().empty());
  CHECK_REFUSED(separa::write_c(lda, std::ofstream(SEPARA_TEST_DIR), "m"), bad_file, "writing failed");
}

TEST_CASE("an exported number has a point under any locale") {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const support::Sample sample = support::gaussian_classes(30, 2, 2, 5);
  const auto exported = [&sample] {
    std::ostringstream out;
    separa::write_c(separa::fit_lda(sample.X, sample.y), out, "m");
    return out.str();
  };
  const std::locale before = std::locale::global({std::locale::classic(), new Comma});
  const std::string under_comma = exported();
  std::locale::global(before);
  CHECK(under_comma == exported());
}

}  // namespace export_test
