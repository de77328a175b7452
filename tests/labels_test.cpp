// Labels of every kind, and the confusion matrix that counts them.
#include <array>
#include <deque>
#include <sstream>

#include "separa/confusion.hpp"
#include "separa/lda.hpp"
#include "support/errors.hpp"
#include "support/trials.hpp"

namespace labels_test {

using namespace support;
using Eigen::MatrixXd;

enum class Size : std::int8_t { small = -3, medium = 0, large = 90 };

/// Rows take these labels in turn, last first. The model must list them as `ascending` and predict with them.
template <class Label, class Sequence = std::vector<Label>>
void check_labels(const std::vector<Label>& ascending, int rows = 24) {
  const int count = static_cast<int>(ascending.size());
  MatrixXd X = normal_matrix(rows, 2, 1);
  Sequence y(static_cast<std::size_t>(rows));
  std::vector<Label> expected;
  for (int i = 0; i < rows; ++i) {
    const int k = count - 1 - (i < rows - count ? i % 2 : i % count);  // Some classes come late.
    X(i, 0) += 30 * k;
    expected.push_back(ascending[static_cast<std::size_t>(k)]);
  }
  std::copy(expected.begin(), expected.end(), y.begin());
  const auto lda = separa::fit_lda(X, y);
  CHECK(lda.classes() == ascending);
  CHECK(lda.predict(X) == expected);
  CHECK(std::is_sorted(lda.means().data(), lda.means().data() + count));
}

TEST_CASE("integers, enums, bools, floats and strings serve as labels", "[labels]") {
  using Limits = std::numeric_limits<std::int64_t>;
  check_labels<int>({-7, 3, 1'000'000});
  check_labels<int>({0, 1, 2, 3}, 5000);
  check_labels<int>({-200, 1, 2, 70'000}, 5000);
  check_labels<int, Eigen::VectorXi>({1, 2, 3});
  check_labels<int, std::deque<int>>({1, 2, 3});
  check_labels<std::int64_t>({Limits::min(), 0, Limits::max() - 1, Limits::max()});
  check_labels<std::uint8_t>({0, 127, 128, 255}, 5000);
  check_labels<Size>({Size::small, Size::medium, Size::large});
  check_labels<bool>({false, true}, 5000);
  check_labels<double, Eigen::VectorXd>({-1e300, -0.5, 1, 1 + 0x1p-52});
  check_labels<std::string>({"", "B", "a", "a b", "\xC3\xA9"}, 5000);
}

TEST_CASE("text labels are copied, whatever held them", "[labels]") {
  const MatrixXd X{{0}, {1}, {10}, {11}};
  const char* const names[] = {"low", "low", "high", "high"};
  CHECK(separa::fit_lda(X, names).predict(X) == std::vector<std::string>{"low", "low", "high", "high"});
  std::string text = "ab";
  const std::string_view a(text.data(), 1);
  const std::string_view b(text.data() + 1, 1);
  const auto lda = separa::fit_lda(X, std::array{a, a, b, b});
  text = "xy";
  CHECK(lda.classes() == std::vector<std::string>{"a", "b"});
}

TEST_CASE("floating labels must be finite, and the two zeros are one class", "[labels]") {
  const MatrixXd X{{0}, {1}, {10}, {11}};
  CHECK(separa::fit_lda(X, Eigen::VectorXd{{0.0, -0.0, 1, 1}}).classes().size() == 2);
  CHECK_REFUSED(separa::fit_lda(X, Eigen::VectorXd{{0, 0, std::nan(""), 1}}), not_finite, "label of row 2");
}

TEST_CASE("moments take integer labels of another width if they fit", "[labels]") {
  const MatrixXd X{{0}, {1}};
  separa::PooledMoments<std::uint8_t> moments(1);
  CHECK(moments.add(X, std::vector<int>{255, 0}).classes() == std::vector<std::uint8_t>{0, 255});
  CHECK_REFUSED(moments.add(X, std::vector<int>{1, 256}), out_of_range, "row 1 is 256");
  CHECK_REFUSED(moments.add(X, std::vector<int>{-1, 2}), out_of_range, "row 0 is -1");
}

TEST_CASE("a confusion matrix has actual classes in rows, and prints its axes", "[labels]") {
  const std::vector<std::string> actual{"red", "red", "red", "ros\xC3\xA9"};
  const std::vector<std::string> predicted{"red", "white", "red", "red"};
  const auto table = separa::confusion_matrix(actual, predicted);
  CHECK(absolute_error(table.counts(), MatrixXd{{2, 0, 1}, {1, 0, 0}, {0, 0, 0}}) == 0);
  CHECK(table.errors() == 2);
  CHECK(table.total() == 4);
  std::ostringstream text;
  text << table;
  CHECK(text.str() ==
        "        predicted\n"
        "actual  red  ros\xC3\xA9  white\n"
        "red       2     0      1\n"
        "ros\xC3\xA9      1     0      0\n"
        "white     0     0      0\n");
  CHECK_REFUSED(separa::confusion_matrix(actual, std::vector<std::string>(3)), size_mismatch, "4 actual",
                "3 predicted");
  CHECK(separa::confusion_matrix(std::vector<int>{}, std::vector<int>{}).total() == 0);
}

}  // namespace labels_test
