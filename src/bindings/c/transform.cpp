#include <cstdint>

#include "bindings/c/boundary.hpp"
#include "bindings/c/gather_scatter.hpp"

using namespace seam::c;

struct seam_transform_rows {
  seam::TransformRows rows;
};

namespace {

std::span<const double> square(const double* matrix, int n, const char* name) {
  if (n < 1) fail(seam::ErrorCode::invalid_argument, "`", name, "` has ", n, " rows");
  return array(matrix, static_cast<size_t>(n) * static_cast<size_t>(n), name);
}

}  // namespace

seam_status seam_apply_set_transform(seam_apply* how, const seam_transform* transform) {
  return status_of([&] { keep_address(required(how, "how"), transform); });
}

const seam::Transform* seam::c::take_transform(seam_apply& how) {
  const auto* const kept = take_address<const seam_transform*>(how);
  return kept != nullptr ? &kept->transform : nullptr;
}

seam_status seam_transform_rows_create(int width, seam_transform_rows** rows) {
  return give_handle(rows, "rows", [&] { return seam::TransformRows(width); });
}

seam_status seam_transform_rows_free(seam_transform_rows** rows) { return free_handle(rows); }

seam_status seam_transform_rows_scale(seam_transform_rows* rows, const int64_t* points,
                                      size_t count, double factor) {
  return status_of([&] { live(rows).rows.scale(array(points, count, "points"), factor); });
}

seam_status seam_transform_rows_rotate(seam_transform_rows* rows, const int64_t* points,
                                       size_t count, const double* matrix, int n) {
  return status_of(
      [&] { live(rows).rows.rotate(array(points, count, "points"), square(matrix, n, "matrix")); });
}

seam_status seam_transform_rows_combine(seam_transform_rows* rows, int64_t point, int component,
                                        const int64_t* points, const int* components,
                                        const double* coefficients, size_t count) {
  return status_of([&] {
    const auto from = array(points, count, "points");
    const auto weights = array(coefficients, count, "coefficients");
    if (components == nullptr) return live(rows).rows.combine(point, from, weights);
    live(rows).rows.combine(point, component, from, array(components, count, "components"),
                            weights);
  });
}

seam_status seam_transform_rows_interpolate_edge(seam_transform_rows* rows, int64_t first,
                                                 int64_t stride, const double* matrix, int n) {
  return status_of(
      [&] { live(rows).rows.interpolate(first, stride, square(matrix, n, "matrix")); });
}

seam_status seam_transform_rows_interpolate_face(seam_transform_rows* rows, int64_t first,
                                                 int64_t stride_i, const double* matrix_i, int n_i,
                                                 int64_t stride_j, const double* matrix_j,
                                                 int n_j) {
  return status_of([&] {
    live(rows).rows.interpolate(first, stride_i, square(matrix_i, n_i, "matrix_i"), stride_j,
                                square(matrix_j, n_j, "matrix_j"));
  });
}

seam_status seam_transform_create(const seam_gs* gs, const seam_transform_rows* rows,
                                  seam_transform** transform) {
  return give_handle(transform, "transform",
                     [&] { return live(gs).handle.transform(live(rows).rows); });
}

seam_status seam_transform_free(seam_transform** transform) { return free_handle(transform); }
