// Parallel analysis of one array. The answer is the thresholds.
#include "bridge.hpp"
#include "separa/parallel_analysis.hpp"

namespace bridge {
namespace {

Eigen::MatrixXd noise_thresholds(const Arrays& arrays, bool keep) {
  return deliver(separa::parallel_analysis(matrix_of<double>(arrays[0])).thresholds(), keep);
}

const Registration parallel_analysis("parallel analysis", noise_thresholds);

}  // namespace
}  // namespace bridge
