#pragma once

#include <string>

#include "analysis.hpp"

namespace cli {

/// One HTML page that needs no other file and runs no script.
std::string report_page(const Analysis& analysis);

}  // namespace cli
