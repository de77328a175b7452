// The library's fits, from the flags.
#include "fitting.hpp"

#include <separa/missing.hpp>
#include <separa/reread.hpp>

#include "model.hpp"

namespace cli {
namespace {

separa::Divisor divisor_of(const ModelFlags& flags) {
  return flags.divisor == "unbiased" ? separa::Divisor::unbiased : separa::Divisor::maximum_likelihood;
}

separa::Shrinkage shrinkage_of(const std::string& word) {
  if (word == "auto") return separa::Shrinkage::automatic();
  if (word == "ledoit-wolf") return separa::Shrinkage::ledoit_wolf();
  if (word == "oas") return separa::Shrinkage::oas();
  return word == "none" ? separa::Shrinkage::none() : separa::Shrinkage::fixed(std::stod(word));
}

separa::Pooling pooling_of(const std::string& word) {
  if (word == "auto") return separa::Pooling::automatic();
  return word == "none" ? separa::Pooling::none() : separa::Pooling::fixed(std::stod(word));
}

separa::KernelOptions kernel_options(const ModelFlags& flags) {
  separa::KernelOptions options;
  options.landmarks = flags.landmarks.value_or(options.landmarks);
  options.bandwidth = flags.bandwidth;
  options.seed = flags.seed;
  return options;
}

separa::ParallelOptions parallel_options(const ModelFlags& flags) {
  separa::ParallelOptions options;
  options.standardize = flags.standardize;
  options.seed = flags.seed;
  return options;
}

std::vector<separa::StepOptions> step_options(const ModelFlags& flags) {
  separa::SelectionOptions selection{flags.most_selected};
  selection.groups = flags.feature_columns;
  std::vector<separa::StepOptions> steps;
  if (flags.robust) steps.emplace_back(separa::OutlierOptions{});
  if (flags.select) steps.emplace_back(selection);
  if (flags.pca == above_noise) steps.emplace_back(parallel_options(flags));
  if (flags.pca > above_noise) steps.emplace_back(separa::PcaOptions{flags.pca, {}, flags.standardize});
  if (flags.kernel) steps.emplace_back(kernel_options(flags));
  return steps;
}

template <class Moments>
Model fit_moments(std::size_t features, const Pass& first, const Pass& again, const ModelFlags& flags) {
  static constexpr bool is_pca = std::is_same_v<Moments, separa::Moments>;
  const auto give = [](const Pass& pass, const auto& add) {
    pass([&add](const Rows& rows) {
      if constexpr (is_pca) {
        add(view(rows), weights_of(rows));
      } else {
        add(view(rows), rows.labels, weights_of(rows));
      }
    });
  };
  Moments moments(static_cast<Eigen::Index>(features));
  give(first, [&moments](const auto&... batch) { moments.add(batch...); });

  const auto fit = [&](const auto& data) {
    Model model;
    if constexpr (is_pca) {
      model.pca = separa::fit_pca(data, pca_options(flags));
      if (flags.varimax) model.rotated = separa::varimax(*model.pca);
    } else {
      const separa::ClassifierOptions options = classifier_options(flags, moments.classes().size());
      if (const auto* lda = std::get_if<separa::LdaOptions>(&options)) {
        model.classifier = separa::fit_lda(data, *lda);
      } else if constexpr (std::is_same_v<Moments, ClassMoments>) {
        model.classifier = separa::fit_qda(data, std::get<separa::QdaOptions>(options));
      }
      model.moments = std::move(moments);
    }
    return model;
  };
  try {
    return fit(separa::with_rereading(moments, [&](const auto& add) { give(again, add); }));
  } catch (const MomentsSuffice&) {
    return fit(moments);
  }
}

/// The mapped rows go into moments a block at a time.
void fit_kernel_pca(const Rows& rows, const ModelFlags& flags, Model& model) {
  const Step map = separa::fit_kernel_map(view(rows), weights_of(rows), kernel_options(flags));
  const Pass pass = [&](const Visit& visit) {
    for (std::size_t first = 0; first < rows.count; first += mapped_block_rows) {
      visit(after_step(
          map, rows.where([first](std::size_t i) { return i >= first && i < first + mapped_block_rows; })));
    }
  };
  const auto features = static_cast<std::size_t>(std::get<KernelMap>(map).outputs());
  model.pca = fit_moments<separa::Moments>(features, pass, pass, flags).pca;
  model.pca_steps = {map};
}

void fit_components(const Rows& rows, const ModelFlags& flags, Model& model) {
  if (flags.kernel) return fit_kernel_pca(rows, flags, model);
  separa::PcaOptions options = pca_options(flags);
  if (flags.components == above_noise)
    options.components = model.noise.emplace(compare_with_noise(rows, flags)).pca_options().components;
  model.pca =
      minding_holes(view(rows), [&](const auto& X) { return separa::fit_pca(X, weights_of(rows), options); });
  if (flags.varimax) model.rotated = separa::varimax(*model.pca);
}

/// Holes are filled first, so only the cells that a row has can make it an outlier.
std::vector<Eigen::Index> unlabeled_outliers(const Rows& rows) {
  if (!has_holes(rows)) return separa::find_outliers(view(rows)).rows();
  Model plain;
  fit_components(rows, ModelFlags(), plain);
  return unlabeled_outliers(completed(plain, rows, separa::Fill::keeping_ties));
}

}  // namespace

separa::PcaOptions pca_options(const ModelFlags& flags) {
  return {flags.components, flags.variance_fraction, flags.standardize, flags.whiten,
          flags.center,     divisor_of(flags)};
}

separa::ClassifierOptions classifier_options(const ModelFlags& flags, std::size_t classes) {
  separa::LdaOptions lda;
  lda.components = flags.components;
  separa::QdaOptions qda;
  qda.pooling = pooling_of(flags.pooling);
  separa::MdaOptions mda;
  if (flags.subclasses.size() == 1) mda.subclasses = flags.subclasses[0];
  if (flags.subclasses.size() > 1) mda.subclasses = flags.subclasses;
  mda.seed = flags.seed;
  const auto complete = [&](auto options) -> separa::ClassifierOptions {
    options.priors = flags.equal_priors ? std::vector<double>(classes, 1) : flags.priors;
    options.shrinkage = shrinkage_of(flags.shrinkage);
    options.divisor = divisor_of(flags);
    return options;
  };
  return flags.method == "lda" ? complete(lda) : flags.method == "qda" ? complete(qda) : complete(mda);
}

template <class Input>
Classifier fit_classifier(const Input& X, const std::vector<std::string>& y,
                          const std::vector<double>& weights, const ModelFlags& flags) {
  return separa::fit_pipeline(X, y, weights, step_options(flags),
                              classifier_options(flags, classes_among(y).size()));
}

template Classifier fit_classifier(const RowsView&, const std::vector<std::string>&,
                                   const std::vector<double>&, const ModelFlags&);
template Classifier fit_classifier(const RowsWithHoles&, const std::vector<std::string>&,
                                   const std::vector<double>&, const ModelFlags&);

separa::ParallelAnalysis compare_with_noise(const Rows& rows, const ModelFlags& flags) {
  return minding_holes(view(rows), [&](const auto& X) {
    return separa::parallel_analysis(X, weights_of(rows), parallel_options(flags));
  });
}

ModelPointer fit_rows(const Rows& rows, const ModelFlags& flags) {
  const auto lines_of = [&rows](const std::vector<Eigen::Index>& indices) {
    std::vector<std::int64_t> lines;
    for (const Eigen::Index i : indices) lines.push_back(rows.lines[static_cast<std::size_t>(i)]);
    return lines;
  };
  auto model = std::make_shared<Model>();
  if (flags.method != "pca") {
    model->classifier = minding_holes(
        view(rows), [&](const auto& X) { return fit_classifier(X, rows.labels, weights_of(rows), flags); });
    model->outlier_lines = lines_of(model->classifier.outliers());
  } else if (flags.robust) {
    model->outlier_lines = lines_of(unlabeled_outliers(rows));
    fit_components(without_outliers(*model, rows), flags, *model);
  } else {
    fit_components(rows, flags, *model);
  }
  return model;
}

ModelPointer fit_stream(std::size_t features, const Pass& first, const Pass& again, const ModelFlags& flags,
                        bool by_class) {
  const auto fit = flags.method == "pca"               ? fit_moments<separa::Moments>
                   : flags.method == "qda" || by_class ? fit_moments<ClassMoments>
                                                       : fit_moments<PooledMoments>;
  return std::make_shared<Model>(fit(features, first, again, flags));
}

bool moments_suffice(const Rows& rows, ModelFlags flags) {
  flags.priors.clear();  // The rows may lack some classes, or have too few of one.
  if (flags.pooling == "none") flags.pooling = "auto";
  if (flags.method != "pca") flags.components.reset();
  if (flags.method != "pca" && classes_among(rows.labels).size() < 2) return true;
  bool is_asked_for = false;
  const Pass never = [&is_asked_for](const Visit&) {
    is_asked_for = true;
    throw MomentsSuffice();
  };
  const ModelPointer from_moments = fit_stream(
      rows.features, [&rows](const Visit& visit) { visit(rows); }, never, flags, false);
  if (!is_asked_for) return true;

  const auto results = [&rows](const Model& model) {
    std::vector<double> values = model.pca ? to_vector(model.pca->variances().array().log())
                                           : predictions_of(model, rows, true).posteriors.values;
    const separa::FitReport& report = model.pca ? model.pca->report() : model.classifier.report();
    values.push_back(static_cast<double>(report.rank + report.separating_directions));
    return values;
  };
  static constexpr double tolerance = 1e-5;  // Far below what the rows' own chance could change.
  const std::vector<double> a = results(*from_moments);
  const std::vector<double> b = results(*fit_rows(rows, flags));
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](double x, double y) { return std::abs(x - y) <= tolerance; });
}

}  // namespace cli
