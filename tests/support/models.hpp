// Every model behind one signature, in any precision and layout, so that a property is written once and
// the library's templates are compiled once.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <string>
#include <vector>

#include "separa/options.hpp"
#include "separa/report.hpp"
#include "support/random.hpp"

namespace support {

/// How the data reach the library.
struct Route {
  bool single = false;  ///< As float.
  bool row_major = false;
  bool streamed = false;  ///< Through moments, in uneven batches.

  /// The values that the library will see.
  Eigen::MatrixXd rounded(const Eigen::MatrixXd& m) const {
    return single ? Eigen::MatrixXd(m.cast<float>().cast<double>()) : m;
  }
  double pick(double for_double, double for_float) const { return single ? for_float : for_double; }
  /// -ffast-math may add a mean's two parts before it subtracts them, which costs the rounding of the offset.
  double fast_math_error([[maybe_unused]] double offset) const {
#ifdef __FAST_MATH__
    return pick(4e-15, 2e-6) * offset;
#else
    return 0;
#endif
  }
  std::string name() const {
    return std::string(single ? "float" : "double") + (row_major ? ", row-major" : ", column-major") +
           (streamed ? ", from moments" : "");
  }
};

inline const std::vector<Route> row_routes = {{false, false}, {false, true}, {true, false}, {true, true}};
inline const std::vector<Route> all_routes = {{false, false}, {false, true},       {true, false},
                                              {true, true},   {false, true, true}, {true, false, true}};

enum class Model { fisher, lda, qda };

inline const char* name(Model model) {
  return model == Model::fisher ? "Fisher" : model == Model::lda ? "LDA" : "QDA";
}

/// Those that can tell this many classes apart.
inline std::vector<Model> models_for(int classes) {
  if (classes == 2) return {Model::fisher, Model::lda, Model::qda};
  return {Model::lda, Model::qda};
}

struct Choices : separa::LdaOptions {
  separa::Pooling pooling = separa::Pooling::automatic();
  Eigen::VectorXd weights;
};

/// The textbook's estimators, however few the rows.
inline Choices textbook_choices() {
  Choices choices;
  choices.shrinkage = separa::Shrinkage::none();
  choices.pooling = separa::Pooling::none();
  return choices;
}

struct Classification {
  std::vector<int> classes;
  std::vector<int> labels;
  Eigen::MatrixXd posteriors;
  Eigen::MatrixXd log_posteriors;
  separa::FitReport report;
  Eigen::MatrixXd directions;        ///< Fisher and LDA.
  Eigen::MatrixXd scores;            ///< Fisher and LDA.
  Eigen::VectorXd eigenvalues;       ///< LDA.
  Eigen::VectorXd shares;            ///< LDA.
  Eigen::VectorXd log_determinants;  ///< QDA.
};

struct Decomposition {
  Eigen::VectorXd mean;
  Eigen::VectorXd variances;
  Eigen::VectorXd shares;
  Eigen::MatrixXd components;
  Eigen::MatrixXd scores;
  Eigen::MatrixXd restored;  ///< From the scores.
  separa::FitReport report;
};

/// Fits `train` and scores `test`. Also checks what must hold of any fit: that its results are finite, and
/// that the ways to predict agree.
Classification classify(Model model, const Route& route, const Sample& train, const Eigen::MatrixXd& test,
                        const Choices& choices = {});

Decomposition decompose(const Route& route, const Eigen::MatrixXd& train, const Eigen::MatrixXd& test,
                        const separa::PcaOptions& options = {}, const Eigen::VectorXd& weights = {});

}  // namespace support
