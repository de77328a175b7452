// QDA's covariances: each class's own or, if one of those is singular, each blended with the pooled one.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "separa/detail/covariance/factorize.hpp"
#include "separa/detail/covariance/recipe.hpp"
#include "separa/report.hpp"

namespace separa::detail {

class ClassWhiteners {
 public:
  /// `pooled` whitens W / `freedom`, and is `rescued` if that took automatic shrinkage.
  ClassWhiteners(const Factorizer& factorize, const Recipe& recipe, const Whitener& pooled, double freedom,
                 bool rescued, FitReport& report)
      : factorize_(factorize),
        spread_(factorize.spread()),
        recipe_(recipe),
        pooled_(pooled),
        freedom_(freedom),
        rescued_(rescued),
        report_(report) {}

  /// Notes the amounts of pooling in the report. `spent` is null, or the spread's statistic if nothing needs
  /// it afterwards: its matrices then become the covariances, since fresh pages cost more than filling them.
  std::vector<Whitener> find(Statistic* spent) && {
    report_.pooling = recipe_.pooling_amounts;
    report_.pooling.resize(static_cast<std::size_t>(classes()), recipe_.pooling->amount());
    if (recipe_.pooling->method() != Pooling::Method::automatic && !recipe_.tentative) {
      require_regular(recipe_.known ? "; give it some variance in every direction" : "; ",
                      recipe_.known ? "" : recipe_.singular_remedy);
    } else if (any_plainly_singular() || try_classes(false) < classes()) {
      if (recipe_.tentative) return {};
      const auto rank = static_cast<double>(report_.rank);
      for (Index k = 0; k < classes(); ++k) {
        at(report_.pooling, k) = count(k) > 1 ? rank / (count(k) - 1 + rank) : 1;
      }
      require_regular(" even when pooled; ", spread_.rows() == nullptr
                                                 ? "fit from the rows, which hold more digits, or use LDA"
                                                 : "use LDA");
    }
    std::vector<Whitener> whiteners(found_.size());
    for_each_job(classes(), work(32), [&](Index k) { at(whiteners, k) = finish(k, spent); });
    for (const Factorization& own : found_) report_.second_look = report_.second_look || own.second_look;
    return whiteners;
  }

 private:
  Index classes() const { return spread_.statistic().groups(); }
  double count(Index k) const { return spread_.statistic().counts(k); }
  double amount(Index k) const { return at(report_.pooling, k); }
  double freedom(Index k) const { return count(k) - (recipe_.divisor == Divisor::unbiased ? 1 : 0); }
  bool is_lone(Index k) const { return freedom(k) <= 1e-9 * count(k); }
  Mix mix(Index k) const { return {amount(k) / freedom_, k, (1 - amount(k)) / freedom(k)}; }

  /// Automatic shrinkage mends only the pooled covariance: where that lacks rows, so does every class.
  bool lacks_freedom(Index k) const { return amount(k) == 0 && (is_lone(k) || rescued_); }

  /// The operations in visiting every entry of every class. Wide data use their threads within a class.
  double work(Index per_entry) const {
    const auto p = static_cast<double>(spread_.features());
    return spread_.is_wide() ? 0 : static_cast<double>(classes() * per_entry) * p * p;
  }

  /// Whether too few rows or a constant feature show, before any factoring, that some class is singular.
  bool any_plainly_singular() const {
    for (Index k = 0; k < classes(); ++k) {
      if (amount(k) != 0) continue;
      if (lacks_freedom(k) || (report_.shrinkage == 0 && spread_.lacks_rows(k, report_.rank)) ||
          factorize_.varying(mix(k)) < report_.rank) {
        return true;
      }
    }
    return false;
  }

  bool is_singular(Index k) const { return lacks_freedom(k) || at(found_, k).whitener.rank < report_.rank; }

  /// Whitens the classes at the report's amounts of pooling. Returns the first singular one, or their number.
  Index try_classes(bool exact_ranks) {
    found_.clear();
    found_.resize(static_cast<std::size_t>(classes()));
    const auto whiten = [&](Index, Index begin, Index end) {
      for (Index k = begin; k < end && !lacks_freedom(k); ++k) {
        if (amount(k) == 1 || is_lone(k)) {
          at(found_, k).whitener = pooled_;
        } else {
          at(found_, k) = factorize_.of_class(mix(k), report_.shrinkage, report_.rank, exact_ranks);
        }
        if (is_singular(k)) return;
      }
    };
    for_each_part(std::min(part_count(work(spread_.features() + 64)), classes()), classes(), whiten, 1);
    Index k = 0;
    while (k < classes() && !is_singular(k)) ++k;
    return k;
  }

  void require_regular(const char* ending, const char* remedy) {
    const Index k = try_classes(true);
    if (k == classes()) return;
    const std::string size = to_text(count(k)) + (count(k) == 1 ? " row and " : " rows and ");
    const std::string flaw = lacks_freedom(k)
                                 ? "too few degrees of freedom for a covariance that is not singular"
                                 : "a singular covariance (rank " + to_text(at(found_, k).whitener.rank) +
                                       " of " + to_text(report_.rank) + ")";
    fail(ErrorCode::singular, "class ", recipe_.name(k), " has ", recipe_.known ? "" : size, flaw, ending,
         remedy);
  }

  /// Class k's whitener, with its covariance.
  Whitener finish(Index k, Statistic* spent) {
    Whitener whitener = std::move(at(found_, k).whitener);
    if (spread_.is_wide() || whitener.dense()->matrix.size() > 0) return whitener;
    Matrix fresh;
    if (spent == nullptr) fresh = allocate(spread_.features(), spread_.features());
    Matrix& place = spent != nullptr ? spent->scatter_of(k) : fresh;
    spread_.write_lower(mix(k), place);
    mirror_lower(place);
    whitener.covariance_form = DenseCovariance{shrunk(std::move(place), report_.shrinkage)};
    return whitener;
  }

  const Factorizer& factorize_;
  const Spread& spread_;
  const Recipe& recipe_;
  const Whitener& pooled_;
  double freedom_;
  bool rescued_;
  FitReport& report_;
  std::vector<Factorization> found_;
};

}  // namespace separa::detail
