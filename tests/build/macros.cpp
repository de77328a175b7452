// Every header compiles with the macros of <windows.h>, Qt and X11 in force, and leaves them so. The list of
// headers comes from CMake. Other libraries' headers come first, as they must for these macros.
// clang-format off
#include <bits/stdc++.h>
#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <nlohmann/json.hpp>

// NOLINTBEGIN: these are other people's macros.
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define near
#define far
#define small char
#define hyper __int64
#define pascal __stdcall
#define cdecl
#define interface struct
#define IN
#define OUT
#define OPTIONAL
#define CONST const
#define ERROR 0
#define DELETE (0x00010000L)
#define ABSOLUTE 1
#define RELATIVE 2
#define Yield()

#define slots
#define signals public
#define emit
#define foreach Q_FOREACH
#define forever for (;;)
// NOLINTEND

#include <X11/Xlib.h>
#include <X11/Xutil.h>

#include "every_header.hpp"
// clang-format on

#if !defined(min) || !defined(max) || !defined(near) || !defined(slots) || !defined(None)
#error "a header has removed one of the caller's macros"
#endif
