#include "validation.hpp"

#include <future>
#include <numeric>
#include <separa/cross_validation.hpp>
#include <separa/leave_one_out.hpp>
#include <separa/missing.hpp>

#include "model.hpp"
#include "progress.hpp"

namespace cli {
namespace {

constexpr std::ptrdiff_t default_folds = 10;
constexpr std::size_t most_refitted_rows = 1000;

/// The fit of each fold in turn. Given priors follow the classes, of which a fold may lack some.
auto fold_fitter(const Model& model, const ModelFlags& flags) {
  return [&](const auto& X, const std::vector<std::string>& y, const std::vector<double>& weights) {
    const std::vector<std::string>& classes = model.classifier.classes();
    ModelFlags own = flags;
    const auto restrict = [&](auto& list) {
      if (list.size() != classes.size()) return;
      const auto all = std::exchange(list, {});
      for (const std::size_t k : positions_of(classes, classes_among(y))) list.push_back(all[k]);
    };
    restrict(own.priors);
    restrict(own.subclasses);
    try {
      if constexpr (std::is_same_v<decltype(X), const RowsWithHoles&>) {
        return fit_classifier(X, y, weights, own);
      } else {
        return fit_classifier(view(RowMatrix(X)), y, weights, own);
      }
    } catch (const separa::Error& error) {
      fail("without one of the folds, ", explained(error));
    }
  };
}

/// A validation is one call, so only its time can be shown.
template <class Work>
auto showing_time(const Request& request, const Work& work) {
  if (!request.reading.show_progress) return work();
  Progress progress(true, "Validating", std::nullopt);
  auto result = std::async(std::launch::async, work);
  for (int seconds = 1; result.wait_for(std::chrono::seconds(1)) != std::future_status::ready; ++seconds) {
    progress.show(0, concat("for ", seconds, " s"));
  }
  return result.get();
}

std::ptrdiff_t folds_asked_for(const Request& request) {
  return request.cv.empty() || request.cv == "loo" || request.cv == "none" ? 0 : std::stol(request.cv);
}

std::ptrdiff_t count_groups(const Rows& rows) {
  const std::size_t groups = classes_among(rows.groups).size();
  if (groups < 2) fail("--groups needs at least two groups, and every row is in the same one");
  return static_cast<std::ptrdiff_t>(groups);
}

/// The folds and their description.
Validated plan(const Rows& rows, const Model& model, const Request& request) {
  using separa::Folds;
  const ModelFlags& flags = request.flags;
  const std::ptrdiff_t asked = folds_asked_for(request);
  if (!rows.groups.empty()) {
    const std::ptrdiff_t groups = count_groups(rows);
    if (asked > 0)
      return {concat("left-out groups (", asked, " folds)"),
              Folds::grouped(rows.groups, asked).assign(rows.labels),
              {}};
    return {concat("left-out groups (each of ", groups, " in turn)"),
            Folds::given(rows.groups).assign(rows.labels),
            {}};
  }
  const bool is_plain = flags.needs_rows() == nullptr;
  const bool is_direct = is_plain && !separa::leave_one_out_refits(model.classifier.report());
  const bool suits = is_direct && !flags.components && rows.count > 2 * rows.features;
  if (request.cv == "loo" || (asked == 0 && (suits || rows.count <= default_folds))) {
    if (!is_direct && rows.count > most_refitted_rows) {
      fail("--cv loo refits this model for every row, so it takes up to ", counted(most_refitted_rows, "row"),
           "; give --cv 10");
    }
    Validated validated{
        "left-out rows (leave-one-out)", std::vector<std::ptrdiff_t>(is_plain ? 0 : rows.count), {}};
    std::iota(validated.folds.begin(), validated.folds.end(), 0);
    return validated;
  }
  const std::ptrdiff_t folds = asked > 0 ? asked : default_folds;
  return {concat("left-out rows (", folds, " folds)"),
          Folds::stratified(folds, flags.seed).assign(rows.labels),
          {}};
}

/// The library has shorter ways for a plain LDA or QDA than to fit each fold from its rows.
separa::Validation<double, std::string> run_folds(const Rows& rows,
                                                  const std::vector<std::ptrdiff_t>& numbers,
                                                  const Model& model, const ModelFlags& flags) {
  const RowsView X = view(rows);
  const std::vector<std::string>& y = rows.labels;
  const std::vector<double> w = weights_of(rows);
  const separa::ClassifierOptions options = classifier_options(flags, model.classifier.classes().size());
  const auto* lda = std::get_if<separa::LdaOptions>(&options);
  const auto* qda = std::get_if<separa::QdaOptions>(&options);
  if (numbers.empty())
    return lda != nullptr ? separa::leave_one_out_lda(X, y, w, *lda)
                          : separa::leave_one_out_qda(X, y, w, *qda);
  const auto folds = separa::Folds::given(numbers);
  if (flags.needs_rows() != nullptr)
    return minding_holes(X, [&](const auto& all) {
      return separa::cross_validate(all, y, w, folds, fold_fitter(model, flags));
    });
  return lda != nullptr ? separa::cross_validate_lda(X, y, w, folds, *lda)
                        : separa::cross_validate_qda(X, y, w, folds, *qda);
}

}  // namespace

bool is_cheap_to_validate(const Rows& rows, const Model& model, const ModelFlags& flags) {
  constexpr double most_work = 1e10;  // Of one fit, in multiply-adds; about half a second.
  constexpr double passes_of_em = 200;
  constexpr double passes_for_outliers = 50;
  constexpr double passes_of_tuning = 4;
  constexpr double passes_of_shuffles = 20;
  constexpr double work_of_a_posterior = 100;  // With its exponential, and its place in memory.
  constexpr double least_width = 16;           // Narrower rows cost as much.
  const auto n = static_cast<double>(rows.count);
  const auto classes = static_cast<double>(classes_of(model).size());
  const auto work = [&](double p, double passes) {
    const double order = std::min(n, std::max(p, least_width));
    return passes * n * std::max(p, least_width) * order +
           (flags.method == "qda" ? classes : 1) * order * order * order;
  };
  const auto p = static_cast<double>(rows.features);
  const double last_width = flags.kernel ? std::min<double>(flags.landmarks.value_or(1000), n / 3)
                            : flags.pca  ? static_cast<double>(model.step<Pca>()->variances().size())
                                         : p;
  const bool iterates = flags.method == "mda" || flags.estimate_missing;
  return work(last_width, iterates                                       ? passes_of_em
                          : model.classifier.report().validated_rows > 0 ? passes_of_tuning
                                                                         : 1) +
             (flags.has_steps() ? work(p, flags.pca == above_noise ? passes_of_shuffles : 1) : 0) +
             (flags.robust ? work(p, passes_for_outliers) : 0) + work_of_a_posterior * n * classes <=
         most_work;
}

Validated validate(const Rows& rows, const Model& model, const Request& request) {
  Validated validated = plan(rows, model, request);
  const auto result = naming({}, rows.lines, [&] {
    return showing_time(request, [&] { return run_folds(rows, validated.folds, model, request.flags); });
  });
  validated.predictions = {positions_of(result.classes, result.predictions), numbers_of(result.posteriors)};
  return validated;
}

void add_limits(Model& model, const Rows& all, const Request& request) {
  const ModelFlags& flags = request.flags;
  const double level = flags.limit.value();
  const Rows rows = completed(model, without_outliers(model, all));
  const std::ptrdiff_t most =
      rows.groups.empty() ? static_cast<std::ptrdiff_t>(rows.count) : count_groups(rows);
  const std::ptrdiff_t count =
      std::min(most, folds_asked_for(request) > 0 ? folds_asked_for(request) : default_folds);
  const auto folds = rows.groups.empty() ? separa::Folds::stratified(count, flags.seed)
                                         : separa::Folds::grouped(rows.groups, count);
  showing_time(request, [&] {
    if (model.pca) {
      separa::PcaOptions options = pca_options(flags);
      if (model.noise) options.components = model.pca->variances().size();
      model.pca_limits = separa::pca_limits(view(rows), folds, options, level);
    } else {
      model.distance_limit = separa::distance_limit(view(rows), rows.labels, weights_of(rows), folds,
                                                    fold_fitter(model, flags), level);
    }
  });
}

}  // namespace cli
