// The whole library, except json.hpp and mpi.hpp, which need more than Eigen.
#pragma once

#include "separa/class_moments.hpp"
#include "separa/confusion.hpp"
#include "separa/cross_validation.hpp"
#include "separa/error.hpp"
#include "separa/fisher.hpp"
#include "separa/lda.hpp"
#include "separa/leave_one_out.hpp"
#include "separa/metrics.hpp"
#include "separa/moments.hpp"
#include "separa/pca.hpp"
#include "separa/principal_axes.hpp"
#include "separa/qda.hpp"
#include "separa/sym2x2.hpp"
