// Numbers that were read as measurements, but may be codes, counters, times or a second row of names.
#pragma once

#include <string>
#include <vector>

#include "csv/options.hpp"
#include "csv/schema.hpp"

namespace cli {

/// A note on each kind. `rows` are the file's first, in its order.
std::vector<std::string> notes_on_suspects(const Rows& rows, const Schema& schema, const Selection& selection,
                                           const ReadOptions& options);

}  // namespace cli
