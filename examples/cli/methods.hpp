// Each method's options from the flags, its fit, and its validation.
#pragma once

#include <separa/cross_validation.hpp>
#include <separa/leave_one_out.hpp>
#include <string>
#include <vector>

#include "dataset.hpp"
#include "model.hpp"
#include "request.hpp"

namespace cli {

inline separa::Divisor divisor_of(const ModelFlags& flags) {
  return flags.divisor == "unbiased" ? separa::Divisor::unbiased : separa::Divisor::maximum_likelihood;
}

inline separa::Shrinkage shrinkage_of(const std::string& word) {
  if (word == "auto") return separa::Shrinkage::automatic();
  if (word == "ledoit-wolf") return separa::Shrinkage::ledoit_wolf();
  if (word == "oas") return separa::Shrinkage::oas();
  return word == "none" ? separa::Shrinkage::none() : separa::Shrinkage::fixed(std::stod(word));
}

inline separa::Pooling pooling_of(const std::string& word) {
  if (word == "auto") return separa::Pooling::automatic();
  return word == "none" ? separa::Pooling::none() : separa::Pooling::fixed(std::stod(word));
}

template <class Options>
Options classifier_options(const ModelFlags& flags) {
  Options options;
  options.priors = flags.priors;
  options.shrinkage = shrinkage_of(flags.shrinkage);
  options.divisor = divisor_of(flags);
  return options;
}

inline separa::PcaOptions pca_options(const ModelFlags& flags) {
  separa::PcaOptions options;
  options.components = flags.components;
  options.variance_fraction = flags.variance_fraction;
  options.standardize = flags.standardize;
  options.whiten = flags.whiten;
  options.center = flags.center;
  options.divisor = divisor_of(flags);
  return options;
}

inline separa::LdaOptions lda_options(const ModelFlags& flags) {
  auto options = classifier_options<separa::LdaOptions>(flags);
  options.components = flags.components;
  return options;
}

inline separa::QdaOptions qda_options(const ModelFlags& flags) {
  auto options = classifier_options<separa::QdaOptions>(flags);
  options.pooling = pooling_of(flags.pooling);
  return options;
}

inline separa::MdaOptions mda_options(const ModelFlags& flags) {
  auto options = classifier_options<separa::MdaOptions>(flags);
  if (flags.subclasses.size() == 1) options.subclasses = flags.subclasses[0];
  if (flags.subclasses.size() > 1) options.subclasses = flags.subclasses;
  options.seed = flags.seed;
  return options;
}

/// The library's message, with its remedies spelled as flags.
inline std::string in_flags(std::string message) {
  for (const auto& [name, flag] :
       {std::pair<std::string, std::string>{"Pooling::automatic()", "--pooling auto"},
        {"Divisor::maximum_likelihood", "--divisor maximum-likelihood"},
        {"variance_fraction", "--variance-fraction"}}) {
    if (const std::size_t at = message.find(name); at != std::string::npos)
      message.replace(at, name.size(), flag);
  }
  return message;
}

template <class Moments>
Moments streamed_moments(Dataset& data, const Request& request) {
  Moments moments(view(data.rows()).cols());
  const auto add = [&moments](const Rows& rows) {
    if constexpr (std::is_same_v<Moments, separa::Moments>) {
      moments.add(view(rows));
    } else {
      moments.add(view(rows), rows.labels);
    }
  };
  data.stream(add, !request.quiet);
  return moments;
}

inline Model fit_model(Dataset& data, const Request& request) {
  const ModelFlags& flags = request.flags;
  if (!request.cv.empty()) data.hold("--cv");
  if (request.command == "mda") data.hold("mda");
  if (flags.shrinkage == "ledoit-wolf") data.hold("--shrinkage ledoit-wolf");

  if (data.is_held()) {
    const RowsView X = view(data.rows());
    const auto& y = data.rows().labels;
    if (request.command == "pca") return separa::fit_pca(X, pca_options(flags));
    if (request.command == "lda") return separa::fit_lda(X, y, lda_options(flags));
    if (request.command == "qda") return separa::fit_qda(X, y, qda_options(flags));
    return separa::fit_mda(X, y, mda_options(flags));
  }
  if (request.command == "pca") {
    return separa::fit_pca(streamed_moments<separa::Moments>(data, request), pca_options(flags));
  }
  if (request.command == "lda") {
    return separa::fit_lda(streamed_moments<separa::PooledMoments<std::string>>(data, request),
                           lda_options(flags));
  }
  return separa::fit_qda(streamed_moments<separa::ClassMoments<std::string>>(data, request),
                         qda_options(flags));
}

/// Each row's class, as predicted by a fit without it.
inline std::vector<std::string> validated_predictions(const Rows& rows, const Request& request) {
  const RowsView X = view(rows);
  const auto& y = rows.labels;
  const ModelFlags& flags = request.flags;
  if (request.cv == "loo") {
    if (request.command == "lda") return separa::leave_one_out_lda(X, y, lda_options(flags)).predictions;
    if (request.command == "qda") return separa::leave_one_out_qda(X, y, qda_options(flags)).predictions;
    if (X.rows() > 1000)
      fail("mda --cv loo refits for every row, so it takes up to 1,000 rows; give --cv 10");
  }
  const auto folds =
      separa::Folds::stratified(request.cv == "loo" ? X.rows() : std::stol(request.cv), flags.seed);
  if (request.command == "lda")
    return separa::cross_validate_lda(X, y, folds, lda_options(flags)).predictions;
  if (request.command == "qda")
    return separa::cross_validate_qda(X, y, folds, qda_options(flags)).predictions;
  const auto fit_fold = [&flags](const RowMatrix& training, const std::vector<std::string>& labels) {
    return separa::fit_mda(view(training), labels, mda_options(flags));
  };
  return separa::cross_validate(X, y, folds, fit_fold).predictions;
}

}  // namespace cli
