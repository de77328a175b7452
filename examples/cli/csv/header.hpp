// Column names, and the user's choice among them.
#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include "csv/options.hpp"
#include "csv/records.hpp"
#include "csv/schema.hpp"

namespace cli {

class Header {
 public:
  Header() = default;

  /// A column without a name is called by its position, from 1, unless another has that number for a name.
  Header(const Record& row, const Dialect& dialect) : line_(row.line) {
    const std::size_t shift = dialect.row_names ? 1 : 0;
    for (std::size_t j = 0; j < (dialect.no_header ? row.extent() : row.size + shift); ++j) {
      const std::string name = dialect.no_header || j < shift ? "" : normalized(row[j - shift]);
      // pandas and readr give these names to an unnamed column that they read and save again.
      unnamed_.push_back(!dialect.no_header &&
                         (name.empty() || (j == 0 && (name == "Unnamed: 0" || name == "...1"))));
      names_.push_back(name.empty() ? std::to_string(j + 1) : name);
      if (unnamed_[j]) continue;
      exact_[names_[j]].push_back(j);
      similar_[folded(names_[j])].push_back(j);
      extent_ = j + 1;
    }
    for (std::size_t j = 0; j < size(); ++j) {
      if (unnamed_[j]) exact_.try_emplace(names_[j], 1, j);
    }
  }

  std::size_t size() const { return names_.size(); }
  std::size_t extent() const { return extent_; }  ///< Up to the last column with a name.
  const std::string& name(std::size_t j) const { return names_[j]; }
  bool is_unnamed(std::size_t j) const { return unnamed_[j]; }

  /// The column spelled exactly so or, failing that, the same but for letter case.
  std::size_t find(const std::string& name) const {
    const auto* found = matches(name);
    if (found == nullptr) {
      fail("no column is named ", in_quotes(name), ". Line ", line_, " names ", listed(names_, in_quotes),
           "; if the names are on another line, give --header-line");
    }
    if (found->size() > 1) {
      fail("columns ", (*found)[0] + 1, " and ", (*found)[1] + 1, " are both named ", in_quotes(name),
           "; rename one");
    }
    return found->front();
  }

  /// Each entry is one name or, where no column has that name, several joined by commas.
  std::vector<std::size_t> find_all(const std::vector<std::string>& entries) const {
    std::vector<std::size_t> found;
    for (const std::string& entry : entries) {
      std::istringstream parts(entry);
      const char separator = matches(entry) != nullptr ? '\0' : ',';
      for (std::string part; std::getline(parts, part, separator);) found.push_back(find(part));
    }
    return found;
  }

 private:
  using Index = std::unordered_map<std::string, std::vector<std::size_t>>;

  const std::vector<std::size_t>* matches(const std::string& name) const {
    if (const auto exact = exact_.find(normalized(name)); exact != exact_.end()) return &exact->second;
    const auto similar = similar_.find(folded(name));
    return similar != similar_.end() ? &similar->second : nullptr;
  }

  std::vector<std::string> names_;
  std::vector<bool> unnamed_;
  Index exact_;
  Index similar_;
  std::size_t extent_ = 0;
  std::int64_t line_ = 0;
};

struct ChosenColumns {
  Schema schema;
  std::vector<std::size_t> unclaimed;  ///< Columns with no name that no flag mentions.
};

/// Categorical columns come back without their levels.
inline ChosenColumns choose_columns(const Header& header, const Selection& selection) {
  ChosenColumns chosen;
  std::vector<bool> taken(header.size());
  std::vector<bool> categorical(header.size());
  for (const std::size_t j : header.find_all(selection.excluded)) taken[j] = true;
  for (const std::size_t j : header.find_all(selection.categorical)) categorical[j] = true;
  if (!selection.label.empty()) {
    const std::size_t j = header.find(selection.label);
    chosen.schema.label = header.name(j);
    taken[j] = true;
  }

  std::vector<std::size_t> features = header.find_all(selection.features);
  for (std::size_t j = 0; selection.features.empty() && j < header.size(); ++j) {
    if (!taken[j]) (header.is_unnamed(j) && !categorical[j] ? chosen.unclaimed : features).push_back(j);
  }
  for (const std::size_t j : features) {
    if (taken[j])
      fail("--features names ", in_quotes(header.name(j)), ", which is the label, excluded or repeated");
    taken[j] = true;
    chosen.schema.columns.push_back({header.name(j), categorical[j], {}});
  }
  if (features.empty())
    fail("no column is left to be a feature; if the cells were not split, give --separator");
  return chosen;
}

}  // namespace cli
