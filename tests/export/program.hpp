// Builds one program from many exported headers, as C and as C++, and compares its answers with the
// library's.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <separa/export.hpp>
#include <string>
#include <vector>

#include "support/compare.hpp"

namespace export_test {

inline std::string compiler() {
  const char* path = std::getenv("SEPARA_EXPORT_COMPILER");
  return '"' + std::string(path != nullptr ? path : "c++") + '"';
}

inline bool succeeds(const std::string& command) {
  return std::system(command.c_str()) == 0;  // NOLINT(cert-env33-c)
}

/// An empty folder in the working directory. It stays, for a look at what failed.
inline std::string fresh_folder(const std::string& name) {
  std::filesystem::remove_all(name);
  std::filesystem::create_directory(name);
  return name + '/';
}

class Program {
 public:
  explicit Program(const std::string& folder) : folder_(fresh_folder(folder)), rows_(folder_ + "rows.txt") {
    rows_.precision(17);
  }

  /// The header takes `Real`, and the library is given the same rounded rows.
  template <class Real, class Model>
  void add_classifier(const std::string& name, const Model& model, const Eigen::MatrixXd& X,
                      double tolerance) {
    const Eigen::MatrixXd rounded = X.cast<Real>().template cast<double>();
    add_header<Real>(name, model);
    add_calls<Real>(name, "predict_proba", rounded, model.predict_proba(rounded), tolerance);

    // A second header has distances, and a limit that lies between two of them.
    const Eigen::VectorXd nearest = model.mahalanobis(rounded).rowwise().minCoeff();
    separa::ExportOptions options;
    options.distance_limit = (nearest.minCoeff() + nearest.maxCoeff()) / 2 + 0.01;
    const std::string limited = name + "_limited";
    add_header<Real>(limited, model, options);
    add_calls<Real>(limited, "predict_proba", rounded, model.predict_proba(rounded), tolerance);
    add_calls<Real>(
        limited, "distance", rounded, nearest, tolerance * (1 + nearest.maxCoeff()),
        limited + "_is_stranger(x) == ((double)out[0] > " + std::to_string(*options.distance_limit) + ')');
  }

  /// The tolerance is relative to the largest of each statistic.
  template <class Real, class Model>
  void add_t2_q(const std::string& name, const Model& model, const Eigen::MatrixXd& X,
                const Eigen::VectorXd& t2, const Eigen::VectorXd& q, double tolerance) {
    separa::ExportOptions options;
    options.pca_limits = {t2.mean(), q.mean() + 1e-3};
    add_header<Real>(name, model, options);
    includes_ += "#define " + name + "_t2(x, out) " + name + "_t2_q(x, out, &other)\n";
    includes_ += "#define " + name + "_q(x, out) " + name + "_t2_q(x, &other, out)\n";
    add_calls<Real>(name, "q", X, q, tolerance * (q.maxCoeff() + 1e-3));
    add_calls<Real>(name, "t2", X, t2, tolerance * t2.maxCoeff(),
                    name + "_is_stranger(x) == ((double)out[0] > " + std::to_string(options.pca_limits->t2) +
                        " || (double)other > " + std::to_string(options.pca_limits->q) + ')');
  }

  /// For a model that has been added. The tolerance is relative to the largest score.
  template <class Real, class Model>
  void add_transform(const std::string& name, const Model& model, const Eigen::MatrixXd& X,
                     double tolerance) {
    const Eigen::MatrixXd rounded = X.cast<Real>().template cast<double>();
    const Eigen::MatrixXd scores = model.transform(rounded);
    add_calls<Real>(name, "transform", rounded, scores, tolerance * scores.cwiseAbs().maxCoeff());
  }

  template <class Real, class Model>
  void add_header(const std::string& name, const Model& model, separa::ExportOptions options = {}) {
    options.double_precision = std::is_same_v<Real, double>;
    options.single_precision = !options.double_precision;
    separa::write_c(model, std::ofstream(folder_ + name + ".h"), name, options);
    includes_ += "#include \"" + name + ".h\"\n";
  }

  /// The function must give these values for the rows of X. `condition` is a C expression that must then
  /// hold.
  template <class Real>
  void add_calls(const std::string& name, const std::string& function, const Eigen::MatrixXd& X,
                 const Eigen::MatrixXd& values, double tolerance, const std::string& condition = "1") {
    const std::string status = function == "predict_proba"
                                   ? "out[result] == out[best] && result == " + name + "_predict(x)"
                                   : "result == 0 && " + condition;
    body_ += "  RUN(" + name + '_' + function + ", " + status +
             (std::is_same_v<Real, float> ? ", float" : ", double");
    for (const Eigen::Index size : {X.rows(), X.cols(), values.cols()}) body_ += ", " + std::to_string(size);
    body_ += ")\n";
    for (Eigen::Index i = 0; i < X.size(); ++i) rows_ << X(i / X.cols(), i % X.cols()) << '\n';
    expected_.push_back({name + '_' + function, values, tolerance});
  }

  /// A C expression that must be true.
  void add_check(const std::string& condition) { body_ += "  REQUIRE(" + condition + ");\n"; }

  void run() {
    rows_.close();
    std::ofstream(folder_ + "main.c") << includes_ << includes_ << preamble << body_ << "  return 0;\n}\n";
    for (const std::string language : {"-x c -std=c99", "-x c++ -std=c++17"}) {
      INFO(language);
      REQUIRE(succeeds(
          "cd " + folder_ + " && " + compiler() + ' ' + language +
          " -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Werror main.c -o main -lm"
          " && ./main <rows.txt >results.txt"));
      std::ifstream results(folder_ + "results.txt");
      for (const Expected& expected : expected_) {
        INFO(expected.call);
        Eigen::MatrixXd got(expected.values.cols(), expected.values.rows());
        std::for_each(got.data(), got.data() + got.size(), [&results](double& value) { results >> value; });
        REQUIRE(results);
        CHECK(support::absolute_error(got.transpose(), expected.values) <= expected.tolerance);
      }
    }
  }

 private:
  struct Expected {
    std::string call;
    Eigen::MatrixXd values;
    double tolerance;
  };

  static constexpr const char* preamble = R"(
#include <stdio.h>
#include <string.h>

#define REQUIRE(condition) \
  if (!(condition)) return fprintf(stderr, "line %d: %s\n", __LINE__, #condition), 1

/* Each row must give `status`, and must be refused once it holds a NaN or an infinity. */
#define RUN(call, status, real, rows, inputs, outputs)              \
  for (int i = 0; i < rows; ++i) {                                  \
    real x[inputs], out[outputs], other = 0;                        \
    int result, best = 0;                                           \
    for (int j = 0; j < inputs; ++j) {                              \
      double value;                                                 \
      REQUIRE(scanf("%lf", &value) == 1);                           \
      x[j] = (real)value;                                           \
    }                                                               \
    result = call(x, out);                                          \
    for (int k = 0; k < outputs; ++k) {                             \
      printf("%.17g\n", (double)out[k]);                            \
      if (out[k] > out[best]) best = k;                             \
    }                                                               \
    REQUIRE(status);                                                \
    (void)other;                                                    \
    x[i % inputs] = i % 2 ? (real)NAN : (real)INFINITY;             \
    REQUIRE(call(x, out) == -1);                                    \
  }

int main(void) {
)";

  std::string folder_;
  std::ofstream rows_;
  std::string includes_;
  std::string body_;
  std::vector<Expected> expected_;
};

}  // namespace export_test
