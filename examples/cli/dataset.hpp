// The rows of a fit: held in memory when they are few, streamed when they are many.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "csv/table.hpp"

namespace cli {

class Dataset {
 public:
  using Visit = std::function<void(const Rows&)>;

  /// Reads rows until the input ends or they outgrow `memory_bytes`. Wide data are held whatever their size,
  /// since their moments would be larger still.
  Dataset(Source& source, const ReadOptions& options, const Selection& selection, std::size_t memory_bytes);

  const Schema& schema() const { return table_.schema(); }
  std::int64_t row_count() const { return row_count_; }
  std::vector<std::string> notes() const { return table_.notes(); }

  /// Whether `rows` is every row.
  bool is_held() const { return is_held_; }

  /// Every row if they are held; else, once `stream` has run, a uniform random sample.
  const Rows& rows() const { return rows_; }

  /// Reads the rest of the rows into memory. `purpose` names the need, should they not fit.
  void hold(const std::string& purpose);

  /// The one pass over rows that are not held.
  void stream(const Visit& visit, bool keep_sample);

  bool can_revisit_all() const { return is_held_ || source_.size().has_value(); }

  /// Visits every row again where that is possible, and the sample where not.
  void revisit(const Visit& visit) const;

 private:
  const Source& source_;
  ReadOptions options_;
  Table table_;
  Rows rows_;
  std::int64_t row_count_ = 0;
  bool is_held_ = false;
};

}  // namespace cli
