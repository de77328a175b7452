// Public data sets with their reference values (see tests/data/README.md).
#pragma once

#include <Eigen/Core>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "../../examples/support/csv.hpp"
#include "support/catch.hpp"

namespace support {

using example::read_csv;
using example::Table;
using Json = nlohmann::json;

struct Dataset {
  Table train;
  std::optional<Table> test;
  Json reference;

  /// The rows whose first 20 posteriors the reference lists.
  const Table& scored() const { return test ? *test : train; }
};

inline Json read_json(const std::string& path) { return Json::parse(std::ifstream(path)); }

/// The folder of a set under SEPARA_DATA_DIR. Without one, the skip is reported and nothing is returned.
inline std::optional<std::string> data_folder(const std::string& name) {
  const char* root = std::getenv("SEPARA_DATA_DIR");
  if (root != nullptr && std::filesystem::is_directory(root + ("/" + name))) return root + ("/" + name);
  report_skip("SEPARA_DATA_DIR does not hold " + name);
  return std::nullopt;
}

/// iris, wdbc, digits and penguins come with the project; for others, leave the test if this returns nothing.
inline std::optional<Dataset> load_dataset(const std::string& name) {
  if (name == "iris" || name == "wdbc" || name == "digits" || name == "penguins") {
    return Dataset{read_csv(SEPARA_EXAMPLE_DATA "/" + name + ".csv"), std::nullopt,
                   read_json(SEPARA_TEST_DIR "/data/" + name + ".json")};
  }
  const auto folder = data_folder(name);
  if (!folder) return std::nullopt;
  Dataset set{read_csv(*folder + "/train.csv"), std::nullopt, read_json(*folder + "/reference.json")};
  if (std::filesystem::exists(*folder + "/test.csv")) set.test = read_csv(*folder + "/test.csv");
  return set;
}

/// An array of rows as a matrix; a flat array, or one number, as a column.
inline Eigen::MatrixXd to_matrix(const Json& rows) {
  Eigen::MatrixXd m(static_cast<Eigen::Index>(rows.size()),
                    static_cast<Eigen::Index>(rows.empty() ? 1 : rows.front().size()));
  Eigen::Index i = 0;
  for (const Json& row : rows) {
    Eigen::Index j = 0;
    for (const Json& value : row) m(i, j++) = value.get<double>();
    ++i;
  }
  return m;
}

}  // namespace support
