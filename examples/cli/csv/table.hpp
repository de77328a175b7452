// A CSV file read as features and labels, a block of rows at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "csv/options.hpp"
#include "csv/schema.hpp"
#include "csv/source.hpp"

namespace cli {

/// A source with one observation a row, and how to read it.
struct DataFile {
  Source source;
  ReadOptions options;
  std::vector<std::string> notes;
  std::vector<std::string> excluded;  ///< The entries of --exclude that are left to apply.
};

/// Under `options.transpose` this reads the whole source, and holds it turned, less those of its own
/// columns that `excluded` names.
DataFile open_data(Source source, const ReadOptions& options, const std::vector<std::string>& excluded);

/// A row of the file that gives no observation.
struct Gap {
  std::size_t place;  ///< How many rows came before it in its block.
  std::string kept;   ///< As in `Rows`.
};

class Table {
 public:
  /// For fitting. Categorical columns cost a first pass, which finds their levels.
  Table(DataFile& file, Selection selection);

  /// For judging a model, or reading its rows again. The columns are found by name, and others are ignored.
  Table(const DataFile& file, const Schema& schema);

  /// For applying a model, which has an answer for each row: an empty row is then a row too.
  Table(const DataFile& file, const std::vector<Column>& columns, const std::vector<std::string>& kept);

  ~Table();

  const Schema& schema() const;

  /// Appends some rows, perhaps none. False once the input had ended before the call.
  bool read(Rows& rows);

  /// The rows that the last `read` left out.
  const std::vector<Gap>& gaps() const;

  /// A sentence for every kind of line, row, column or sign that has been left out so far.
  std::vector<std::string> notes() const;

 private:
  class Pass;
  std::unique_ptr<Pass> pass_;
};

}  // namespace cli
