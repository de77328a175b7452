#include "dataset.hpp"

#include <algorithm>
#include <random>

namespace cli {
namespace {

constexpr std::size_t max_held_bytes = std::size_t{4} << 30;
constexpr std::size_t max_sample_rows = 20'000;

/// A uniform sample of a stream of unknown length (Vitter's algorithm R), the same on every run.
class Reservoir {
 public:
  explicit Reservoir(std::size_t capacity) : capacity_(capacity) {}

  void add(const Rows& rows) {
    const std::size_t p = sample_.features = rows.features;
    for (std::size_t i = 0; i < rows.count; ++i) {
      const std::size_t slot = ++seen_ <= capacity_ ? sample_.count++ : random_() % seen_;
      if (slot >= capacity_) continue;
      sample_.values.resize(sample_.count * p);
      std::copy_n(&rows.values[i * p], p, &sample_.values[slot * p]);
      sample_.lines.resize(sample_.count);
      sample_.lines[slot] = rows.lines[i];
      if (rows.labels.empty()) continue;
      sample_.labels.resize(sample_.count);
      sample_.labels[slot] = rows.labels[i];
    }
  }

  Rows take() { return std::move(sample_); }

 private:
  std::size_t capacity_;
  std::size_t seen_ = 0;
  std::mt19937_64 random_;
  Rows sample_;
};

}  // namespace

Dataset::Dataset(Source& source, const ReadOptions& options, const Selection& selection,
                 std::size_t memory_bytes)
    : source_(source), options_(options), table_(source, options, selection) {
  // Untouched pages cost nothing, while growing by doubling would hold the rows twice.
  rows_.values.reserve((std::min(memory_bytes, max_held_bytes) + (4 << 20)) / sizeof(double));
  while (!is_held_ && (rows_.bytes() <= memory_bytes || rows_.count <= 2 * rows_.features)) {
    if (rows_.bytes() > max_held_bytes)
      fail("the rows need more than 4 GiB of memory; choose fewer --features");
    is_held_ = !table_.read(rows_);
  }
  row_count_ = static_cast<std::int64_t>(rows_.count);
}

void Dataset::hold(const std::string& purpose) {
  for (; !is_held_; is_held_ = !table_.read(rows_)) {
    if (rows_.bytes() > max_held_bytes)
      fail(purpose, " needs all rows in memory, and they take more than 4 GiB");
  }
  row_count_ = static_cast<std::int64_t>(rows_.count);
}

void Dataset::stream(const Visit& visit, bool keep_sample) {
  Reservoir reservoir(std::min(rows_.count, max_sample_rows));
  row_count_ = 0;
  do {
    if (rows_.count > 0) visit(rows_);
    if (keep_sample) reservoir.add(rows_);
    row_count_ += static_cast<std::int64_t>(rows_.count);
    rows_.clear();
  } while (table_.read(rows_));
  rows_ = reservoir.take();
}

void Dataset::revisit(const Visit& visit) const {
  if (is_held_ || !can_revisit_all()) return visit(rows_);
  Table again(source_, options_, schema());
  std::int64_t count = 0;
  for (Rows block; again.read(block); block.clear()) {
    if (block.count > 0) visit(block);
    count += static_cast<std::int64_t>(block.count);
  }
  if (count != row_count_) fail("the file changed while it was being read");
}

}  // namespace cli
