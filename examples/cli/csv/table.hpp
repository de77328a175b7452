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

class Table {
 public:
  /// For fitting. Categorical columns cost a first pass, which finds their levels.
  Table(Source& source, const ReadOptions& options, const Selection& selection);

  /// For a model that exists: the schema's columns are found by name, and others are ignored.
  Table(const Source& source, const ReadOptions& options, const Schema& schema);

  ~Table();

  const Schema& schema() const;

  /// Appends some rows, perhaps none. False once the input had ended before the call.
  bool read(Rows& rows);

  /// For each row that the last `read` dropped, how many rows `rows` held at that point.
  const std::vector<std::size_t>& gaps() const;

  /// A sentence for every kind of line, row or column that has been left out so far.
  std::vector<std::string> notes() const;

 private:
  class Pass;
  std::unique_ptr<Pass> pass_;
};

}  // namespace cli
