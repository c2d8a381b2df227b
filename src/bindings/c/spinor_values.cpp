// A spinor field's sources, bytes and description.
#include <algorithm>
#include <string>

#include "bindings/c/boundary.hpp"
#include "bindings/c/convert.hpp"
#include "bindings/c/lattice.hpp"

using namespace seam::c;

static_assert(SEAM_TO_HOST == static_cast<int>(seam::lattice::Location::host));

seam_status seam_spinor_copy_to(const seam_spinor* spinor, void* buffer, size_t bytes,
                                void* stream) {
  return status_of([&] {
    live(spinor).handle.copy_to(array(static_cast<std::byte*>(buffer), bytes, "buffer"), stream);
  });
}

seam_status seam_spinor_copy_from(seam_spinor* spinor, const void* buffer, size_t bytes,
                                  void* stream) {
  return status_of([&] {
    live(spinor).handle.copy_from(array(static_cast<const std::byte*>(buffer), bytes, "buffer"),
                                  stream);
  });
}

seam_status seam_spinor_prefetch(const seam_spinor* spinor, seam_location to, void* stream) {
  return status_of([&] {
    live(spinor).handle.prefetch(to_enum(to, seam::lattice::Location::host, "seam_location"),
                                 stream);
  });
}

seam_status seam_spinor_to_string(const seam_spinor* spinor, char* text, size_t capacity) {
  return status_of([&] {
    const std::string line = to_string(live(spinor).handle);
    give_list(std::span(line.c_str(), line.size() + 1), &required(text, "text"), capacity, nullptr);
  });
}

seam_status seam_spinor_set_zero(seam_spinor* spinor, void* stream) {
  return status_of([&] { live(spinor).handle.set_zero(stream); });
}

seam_status seam_spinor_set_point(seam_spinor* spinor, const int site[4], int spin, int colour,
                                  int slice, void* stream) {
  return status_of([&] {
    seam::lattice::Coordinates where{};
    std::ranges::copy(array(site, where.size(), "site"), where.begin());
    live(spinor).handle.set_point(where, spin, colour, slice, stream);
  });
}

seam_status seam_spinor_set_constant(seam_spinor* spinor, int spin, int colour, double value,
                                     void* stream) {
  return status_of([&] { live(spinor).handle.set_constant(spin, colour, value, stream); });
}

seam_status seam_spinor_set_corner(seam_spinor* spinor, unsigned corner, int spin, int colour,
                                   double value, void* stream) {
  return status_of([&] { live(spinor).handle.set_corner(corner, spin, colour, value, stream); });
}

seam_status seam_spinor_set_sinusoid(seam_spinor* spinor, int mu, int half_waves, double offset,
                                     void* stream) {
  return status_of([&] { live(spinor).handle.set_sinusoid(mu, half_waves, offset, stream); });
}

seam_status seam_spinor_set_random(seam_spinor* spinor, uint64_t seed, void* stream) {
  return status_of([&] { live(spinor).handle.set_random(seed, stream); });
}
