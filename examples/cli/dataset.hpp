// The rows of a fit: held in memory when they are few, streamed when they are many.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "csv/schema.hpp"

namespace cli {

struct DataFile;
struct Selection;
class Table;

class Dataset {
 public:
  /// Reads rows until the input ends or they outgrow `memory_bytes`. Wide data are held whatever their size,
  /// since their moments would be larger still. `wants_sample` is whether a stream should leave one; a pipe
  /// always does.
  Dataset(DataFile& file, const Selection& selection, std::size_t memory_bytes, bool wants_sample);
  ~Dataset();

  const Schema& schema() const;
  std::int64_t row_count() const { return row_count_; }
  std::vector<std::string> notes() const;

  /// Whether `rows` is every row.
  bool is_held() const { return is_held_; }

  /// Every row if they are held. If not, the first rows and, once `stream` has run, a `Sampler`'s.
  const Rows& rows() const { return rows_; }

  /// Reads the rest of the rows into memory. `purpose` names the need, should they not fit.
  void hold(const std::string& purpose);

  /// The first pass over rows that are not held.
  void stream(const Visit& visit);

  bool can_revisit_all() const;

  /// Visits every row again where that is possible, and a uniform sample where not.
  void revisit(const Visit& visit) const;

 private:
  const DataFile& file_;
  std::unique_ptr<Table> table_;
  bool wants_sample_;
  Rows rows_;
  std::vector<std::string> suspects_;  ///< Notes on the first rows.
  std::size_t uniform_count_ = 0;
  std::int64_t row_count_ = 0;
  bool is_held_ = false;
};

}  // namespace cli
