// The library's options, from the flags.
#pragma once

#include <separa/mda.hpp>
#include <string>

#include "model_flags.hpp"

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

}  // namespace cli
