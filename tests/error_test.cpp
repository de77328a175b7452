// An error tells a program what is at fault, without its message being parsed.
#include <limits>
#include <optional>

#include "separa/pca.hpp"
#include "support/catch.hpp"

namespace {

template <class Call>
separa::Error error_of(const Call& call) {
  try {
    call();
  } catch (const separa::Error& error) {
    return error;
  }
  return {separa::ErrorCode::communication, "there was no error"};
}

}  // namespace

TEST_CASE("an error gives the row, the column and the option at fault as fields") {
  Eigen::MatrixXd X = Eigen::MatrixXd::Identity(9, 4);
  std::vector<double> weights(9, 1);

  const separa::Error option = error_of([&] { separa::fit_pca(X, separa::PcaOptions{5}); });
  CHECK(option.option() == "components");
  CHECK_FALSE(option.row().has_value());
  CHECK_FALSE(option.column().has_value());
  CHECK(std::string(option.what()).rfind("cannot keep 5", 0) == 0);

  weights[6] = -1;
  const separa::Error weight = error_of([&] { separa::fit_pca(X, weights); });
  CHECK(weight.row() == std::optional<std::ptrdiff_t>(6));
  CHECK_FALSE(weight.column().has_value());

  X(7, 2) = std::numeric_limits<double>::infinity();
  const separa::Error cell = error_of([&] { separa::fit_pca(X); });
  CHECK(cell.row() == std::optional<std::ptrdiff_t>(7));
  CHECK(cell.column() == std::optional<std::ptrdiff_t>(2));
  CHECK(cell.option().empty());

  std::string reworded;
  for (const separa::ErrorPart& part : cell.parts()) {
    reworded += part.kind == separa::ErrorPart::Kind::column ? "\"height\"" : part.text;
  }
  CHECK(reworded.rfind("row 7, \"height\" is inf", 0) == 0);
}
