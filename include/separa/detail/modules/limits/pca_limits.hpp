// What `pca_limits` gives, and an exported header takes.
#pragma once

namespace separa {

/// A row is a stranger if it is past either.
struct PcaLimits {
  double t2 = 0;  ///< For `hotelling_t2`.
  double q = 0;   ///< For `q_residuals`.
};

}  // namespace separa
