// Seam's C++ interface for lattice QCD: spinor fields, their halos, and hopping terms.
#pragma once

#include <seam/version.h>

#include <seam/error.hpp>
#include <seam/lattice/geometry.hpp>
#include <seam/lattice/halo.hpp>
#include <seam/lattice/link_view.hpp>
#include <seam/lattice/operators.hpp>
#include <seam/lattice/spinor.hpp>
#include <seam/lattice/view.hpp>
