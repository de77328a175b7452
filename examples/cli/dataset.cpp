#include "dataset.hpp"

#include <algorithm>

#include "csv/suspects.hpp"
#include "csv/table.hpp"
#include "sampler.hpp"

namespace cli {
namespace {

constexpr std::size_t max_held_bytes = std::size_t{4} << 30;
constexpr std::size_t max_sample_rows = 20'000;

/// Up to this many rows a feature, the library's defaults are chosen on the rows themselves.
constexpr std::size_t held_rows_a_feature = 10;

/// Adding a block to moments costs a pass over their matrix, so a block of wide rows spans several chunks.
void visit_blocks(Table& table, const Visit& visit) {
  constexpr std::size_t fewest_rows = 512;
  Rows block;
  for (bool has_more = true; has_more; block.clear()) {
    while (has_more && block.count < fewest_rows) has_more = table.read(block);
    if (block.count > 0) visit(block);
  }
}

}  // namespace

Dataset::Dataset(DataFile& file, const Selection& selection, std::size_t memory_bytes, bool wants_sample)
    : file_(file), table_(std::make_unique<Table>(file, selection)), wants_sample_(wants_sample) {
  // Untouched pages cost nothing, while growing by doubling would hold the rows twice.
  rows_.values.reserve((std::min(memory_bytes, max_held_bytes) + (4 << 20)) / sizeof(double));
  while (!is_held_ &&
         (rows_.bytes() <= memory_bytes || rows_.count <= held_rows_a_feature * rows_.features)) {
    if (rows_.bytes() > max_held_bytes)
      fail("the rows need more than 4 GiB of memory; choose fewer --features");
    is_held_ = !table_->read(rows_);
  }
  row_count_ = static_cast<std::int64_t>(rows_.count);
  suspects_ = notes_on_suspects(rows_, schema(), selection, file.options);
}

Dataset::~Dataset() = default;

const Schema& Dataset::schema() const { return table_->schema(); }
bool Dataset::can_revisit_all() const { return is_held_ || file_.source.size().has_value(); }

std::vector<std::string> Dataset::notes() const {
  std::vector<std::string> notes = table_->notes();
  notes.insert(notes.end(), suspects_.begin(), suspects_.end());
  return notes;
}

void Dataset::hold(const std::string& purpose) {
  for (; !is_held_; is_held_ = !table_->read(rows_)) {
    if (rows_.bytes() > max_held_bytes)
      fail(purpose, " needs all rows in memory, and they take more than 4 GiB");
  }
  row_count_ = static_cast<std::int64_t>(rows_.count);
}

void Dataset::stream(const Visit& visit) {
  Sampler sampler(std::min(rows_.count, max_sample_rows), rows_.features);
  const bool is_sampled = wants_sample_ || !can_revisit_all();
  row_count_ = 0;
  const auto take = [&](const Rows& block) {
    visit(block);
    if (is_sampled) sampler.add(block);
    row_count_ += static_cast<std::int64_t>(block.count);
  };
  take(std::exchange(rows_, {}));
  visit_blocks(*table_, take);
  uniform_count_ = sampler.uniform_count();
  rows_ = std::move(sampler).take();
}

void Dataset::revisit(const Visit& visit) const {
  if (is_held_) return visit(rows_);
  if (!can_revisit_all()) return visit(rows_.where([this](std::size_t i) { return i < uniform_count_; }));
  Table again(file_, schema());
  std::int64_t count = 0;
  visit_blocks(again, [&](const Rows& block) {
    visit(block);
    count += static_cast<std::int64_t>(block.count);
  });
  if (count != row_count_) fail("the file changed while it was being read");
}

}  // namespace cli
