# Finds Eigen, for this project and for its installed package. Sets separa_eigen_problem if it cannot be used.
set(separa_eigen_problem "")
if(NOT TARGET Eigen3::Eigen)
  # No version request accepts both 3.4 and 5, so the version is checked afterwards.
  find_package(Eigen3 QUIET NO_MODULE)
  if(NOT Eigen3_FOUND)
    set(separa_eigen_problem "separa needs Eigen: install it (Debian: libeigen3-dev) or set Eigen3_DIR")
  elseif(Eigen3_VERSION VERSION_LESS 3.4)
    set(separa_eigen_problem "separa needs Eigen 3.4 or later, but ${Eigen3_DIR} holds ${Eigen3_VERSION}")
  endif()
endif()
