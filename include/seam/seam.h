/* Seam's C interface. <seam/gather_scatter.hpp> and <seam/exchange.hpp> define the operations.
 *
 * Functions return SEAM_SUCCESS or an error code, which seam_last_error explains. Indices count
 * from 0. `options` is "key=value,key=value" or NULL. A stream is a cudaStream_t or hipStream_t;
 * the host back end ignores it. One thread at a time may use a handle.
 *
 * A member named `reserved` is room for later releases, so that no struct changes its size. An
 * initialiser that leaves it out makes it zero, as it must be.
 */
#ifndef SEAM_SEAM_H
#define SEAM_SEAM_H

#include <mpi.h>
#include <seam/export.h>
#include <seam/version.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors and the library. These calls are local. ---- */

typedef int seam_status;
enum {
  SEAM_SUCCESS = 0,
  SEAM_ERROR_INVALID_ARGUMENT = 1,
  SEAM_ERROR_INVALID_OPTION = 2,
  SEAM_ERROR_MISMATCH = 3,
  SEAM_ERROR_UNAVAILABLE = 4,
  SEAM_ERROR_LIMIT_EXCEEDED = 5,
  SEAM_ERROR_OUT_OF_MEMORY = 6,
  SEAM_ERROR_TIMEOUT = 7,
  SEAM_ERROR_INVALID_STATE = 8,
  SEAM_ERROR_MPI = 9,
  SEAM_ERROR_DEVICE = 10,
  SEAM_ERROR_FILE = 11
};

/** The message of this thread's latest failure, or "". The next failure overwrites it. */
SEAM_API const char* seam_last_error(void);

/** "major.minor.patch" */
SEAM_API const char* seam_version(void);

/** Succeeds if `capability`, such as "backend=cuda", works here. Otherwise the error says why. */
SEAM_API seam_status seam_require(const char* capability);

/* ---- Fields: descriptions of the caller's arrays. They own nothing. ---- */

typedef int seam_type;
enum { SEAM_FLOAT32, SEAM_FLOAT64, SEAM_INT32, SEAM_INT64, SEAM_COMPLEX64, SEAM_COMPLEX128 };

typedef int seam_op;
enum { SEAM_SUM, SEAM_PRODUCT, SEAM_MIN, SEAM_MAX, SEAM_AVERAGE, SEAM_REPLACE };

typedef int seam_layout;
enum { SEAM_INTERLEAVED, SEAM_STRIDED, SEAM_SEPARATE };

/** Turns off the check of an array's length. */
#define SEAM_UNKNOWN_LENGTH ((size_t)-1)

typedef struct seam_field {
  const void* data; /**< The array; for SEAM_SEPARATE, `width` pointers in host memory. */
  size_t length;    /**< Values in the array, or in the shortest of several. */
  size_t stride;    /**< In values. */
  seam_type type;
  seam_layout layout;
  int width; /**< Components of a point. */
} seam_field;

/** Point i is data[i]. */
SEAM_API seam_field seam_scalar(const void* data, seam_type type, size_t length);
/** Component c of point i is data[i * width + c]. */
SEAM_API seam_field seam_interleaved(const void* data, seam_type type, size_t length, int width);
/** It is data[c * stride + i]. */
SEAM_API seam_field seam_strided(const void* data, seam_type type, size_t length, int width,
                                 size_t stride);
/** It is arrays[c][i]. The list is read during the call that takes the field, and not kept. */
SEAM_API seam_field seam_separate(void* const* arrays, seam_type type, size_t length, int width);

/* ---- What all handles have in common ---- */

/** Names an operation in flight on one handle, until it is finished. Never 0. */
typedef uint64_t seam_ticket;

/** The caller's own work, which the tuner runs between start and finish. */
typedef void (*seam_overlap)(void* stream, void* context);

/** The path that the latest call took. Choices are spelled as in the options. */
typedef struct seam_description {
  char backend[16], route[16], send[16], receive[16], same_node[16], reduction[16];
  int stream_ordered, tuned, cached, stages, messages;
  char line[256]; /**< All of it, for a log. */
  uint64_t reserved[8];
} seam_description;

typedef struct seam_counters {
  uint64_t calls, messages, bytes;
  double seconds_waiting;
  uint64_t reserved[8];
} seam_counters;

/* ---- Gather-scatter. Calls are collective unless they say otherwise. ---- */

typedef struct seam_gs seam_gs;
typedef struct seam_mask seam_mask;
typedef struct seam_transform seam_transform;
typedef struct seam_transform_rows seam_transform_rows;

/** How to apply. NULL, like all zeros, means a plain sum on the null stream. */
typedef struct seam_apply {
  seam_op op;
  int transpose;
  const seam_mask* mask;
  void* stream;
  uint64_t reserved[4];
} seam_apply;

/** Local. Unless `ignore` is 0, makes calls that take `how` treat every id as |id|. It is kept in
 * `reserved`. */
SEAM_API seam_status seam_apply_set_ignore_flags(seam_apply* how, int ignore);

typedef int seam_action;
enum {
  SEAM_APPLY,
  SEAM_APPLY_TRANSPOSED,
  SEAM_GATHER,
  SEAM_SCATTER,
  SEAM_UPDATE_GHOSTS,
  SEAM_REDUCE_GHOSTS,
  SEAM_APPLY_IGNORING_FLAGS,
  SEAM_GATHER_OWNED
};

typedef struct seam_peer {
  int rank;
  size_t words_sent, words_received;
} seam_peer;

/** Id 0 takes no part; a negative id is flagged. Fails on all ranks or none, leaving NULL. */
SEAM_API seam_status seam_gs_create(MPI_Comm comm, const int64_t* ids, size_t count,
                                    const char* options, seam_gs** gs);
/** Finishes what is in flight, and sets `*gs` to NULL. Does nothing if it is NULL already. If an
 * operation cannot be finished, returns that error and still frees the handle. */
SEAM_API seam_status seam_gs_free(seam_gs** gs);

/** Flags every point except the one that owns its group. */
SEAM_API seam_status seam_unique(MPI_Comm comm, int64_t* ids, size_t count, const char* options);

/** Tunes and allocates, so that `in_flight` such operations never do. `overlap` may be NULL. */
SEAM_API seam_status seam_gs_prepare(seam_gs* gs, seam_type type, int width, int in_flight,
                                     seam_overlap overlap, void* context, seam_action action);

SEAM_API seam_status seam_gs_apply(seam_gs* gs, seam_field u, const seam_apply* how);
SEAM_API seam_status seam_gs_gather(seam_gs* gs, seam_field points, seam_field owned, seam_op op,
                                    void* stream);
/** Copies only the points that own their groups. */
SEAM_API seam_status seam_gs_gather_owned(seam_gs* gs, seam_field points, seam_field owned,
                                          void* stream);
SEAM_API seam_status seam_gs_scatter(seam_gs* gs, seam_field owned, seam_field points,
                                     void* stream);
SEAM_API seam_status seam_gs_update_ghosts(seam_gs* gs, seam_field compact, void* stream);
SEAM_API seam_status seam_gs_reduce_ghosts(seam_gs* gs, seam_field compact, seam_op op,
                                           void* stream);

/** Until seam_gs_finish, entries shared with other ranks may be read but not written. */
SEAM_API seam_status seam_gs_start(seam_gs* gs, seam_field u, const seam_apply* how,
                                   seam_ticket* ticket);
SEAM_API seam_status seam_gs_start_gather(seam_gs* gs, seam_field points, seam_field owned,
                                          seam_op op, void* stream, seam_ticket* ticket);
SEAM_API seam_status seam_gs_start_scatter(seam_gs* gs, seam_field owned, seam_field points,
                                           void* stream, seam_ticket* ticket);
SEAM_API seam_status seam_gs_start_update_ghosts(seam_gs* gs, seam_field compact, void* stream,
                                                 seam_ticket* ticket);
SEAM_API seam_status seam_gs_start_reduce_ghosts(seam_gs* gs, seam_field compact, seam_op op,
                                                 void* stream, seam_ticket* ticket);

/** Gather and scatter with a mask or a transform. */
SEAM_API seam_status seam_gs_gather_with(seam_gs* gs, seam_field points, seam_field owned,
                                         const seam_apply* how);
SEAM_API seam_status seam_gs_scatter_with(seam_gs* gs, seam_field owned, seam_field points,
                                          const seam_apply* how);
SEAM_API seam_status seam_gs_start_gather_with(seam_gs* gs, seam_field points, seam_field owned,
                                               const seam_apply* how, seam_ticket* ticket);
SEAM_API seam_status seam_gs_start_scatter_with(seam_gs* gs, seam_field owned, seam_field points,
                                                const seam_apply* how, seam_ticket* ticket);

/** The `count` inner products of u[k] and v[k]. `results` is an array of SEAM_FLOAT64, or for
 * complex fields of SEAM_COMPLEX128, in host or device memory. `transform` may be NULL. */
SEAM_API seam_status seam_gs_dot(seam_gs* gs, const seam_field* u, const seam_field* v,
                                 size_t count, seam_field results, void* stream,
                                 const seam_transform* transform);

/** Local. Moves messages along without blocking. `done` may be NULL. */
SEAM_API seam_status seam_gs_progress(seam_gs* gs, seam_ticket ticket, int* done);
/** Operations may finish in any order that all ranks share. */
SEAM_API seam_status seam_gs_finish(seam_gs* gs, seam_ticket ticket);

/** Local. Points to set to zero after a reduction by `gs`, the same in every component. */
SEAM_API seam_status seam_mask_create(const seam_gs* gs, const int64_t* points, size_t count,
                                      seam_mask** mask);
/** Local. Component c has the `counts[c]` points at `points[c]`. */
SEAM_API seam_status seam_mask_create_by_component(const seam_gs* gs, const int64_t* const* points,
                                                   const size_t* counts, int width,
                                                   seam_mask** mask);
/** Local. */
SEAM_API seam_status seam_mask_free(seam_mask** mask);

/* Transforms, which <seam/transform.hpp> defines. These calls are local. A matrix has `n` rows of
 * `n` entries, stored row by row. */

/** For fields of `width` components; with 0, for any. */
SEAM_API seam_status seam_transform_rows_create(int width, seam_transform_rows** rows);
SEAM_API seam_status seam_transform_rows_free(seam_transform_rows** rows);
SEAM_API seam_status seam_transform_rows_scale(seam_transform_rows* rows, const int64_t* points,
                                               size_t count, double factor);
SEAM_API seam_status seam_transform_rows_rotate(seam_transform_rows* rows, const int64_t* points,
                                                size_t count, const double* matrix, int n);
/** If `components` is NULL, the row is for every component, and `component` is ignored. */
SEAM_API seam_status seam_transform_rows_combine(seam_transform_rows* rows, int64_t point,
                                                 int component, const int64_t* points,
                                                 const int* components, const double* coefficients,
                                                 size_t count);
SEAM_API seam_status seam_transform_rows_interpolate_edge(seam_transform_rows* rows, int64_t first,
                                                          int64_t stride, const double* matrix,
                                                          int n);
SEAM_API seam_status seam_transform_rows_interpolate_face(seam_transform_rows* rows, int64_t first,
                                                          int64_t stride_i, const double* matrix_i,
                                                          int n_i, int64_t stride_j,
                                                          const double* matrix_j, int n_j);

SEAM_API seam_status seam_transform_create(const seam_gs* gs, const seam_transform_rows* rows,
                                           seam_transform** transform);
SEAM_API seam_status seam_transform_free(seam_transform** transform);
/** Makes the calls that take `how` use the transform, or with NULL none. It is kept in `reserved`.
 */
SEAM_API seam_status seam_apply_set_transform(seam_apply* how, const seam_transform* transform);

/* The queries are local. One that gives a list stores its length in `*count`, and its entries in
 * `list`, which must have room for them. Either pointer may be NULL. */

SEAM_API seam_status seam_gs_size(const seam_gs* gs, size_t* count);
SEAM_API seam_status seam_gs_owned_count(const seam_gs* gs, size_t* count);
SEAM_API seam_status seam_gs_ghost_count(const seam_gs* gs, size_t* count);
SEAM_API seam_status seam_gs_global_unique_count(const seam_gs* gs, uint64_t* count);
SEAM_API seam_status seam_gs_multiplicity(const seam_gs* gs, int64_t* list, size_t capacity,
                                          size_t* count);
SEAM_API seam_status seam_gs_owned_points(const seam_gs* gs, int64_t* list, size_t capacity,
                                          size_t* count);
SEAM_API seam_status seam_gs_compact_index(const seam_gs* gs, int64_t* list, size_t capacity,
                                           size_t* count);
SEAM_API seam_status seam_gs_boundary_elements(const seam_gs* gs, size_t points_per_element,
                                               int64_t* list, size_t capacity, size_t* count);
SEAM_API seam_status seam_gs_peers(const seam_gs* gs, seam_peer* list, size_t capacity,
                                   size_t* count);
SEAM_API seam_status seam_gs_describe(const seam_gs* gs, seam_description* description);
SEAM_API seam_status seam_gs_counters(const seam_gs* gs, seam_counters* counters);

/* ---- Exchange by index lists. Calls are collective unless they say otherwise. ---- */

typedef struct seam_exchange seam_exchange;

typedef struct seam_index_list {
  int rank;
  const int64_t* indices;
  size_t count;
} seam_index_list;

/** At most one list per rank on each side. Fails on all ranks or none, leaving NULL. */
SEAM_API seam_status seam_exchange_create(MPI_Comm comm, const seam_index_list* sends,
                                          size_t send_count, const seam_index_list* receives,
                                          size_t receive_count, const char* options,
                                          seam_exchange** exchange);
/** Drops what is in flight, and sets `*exchange` to NULL. Does nothing if it is NULL already. */
SEAM_API seam_status seam_exchange_free(seam_exchange** exchange);

SEAM_API seam_status seam_exchange_prepare(seam_exchange* exchange, seam_type type, int width,
                                           int in_flight, seam_overlap overlap, void* context);

/** The three steps below in one call. `from` and `to` may be the same field. */
SEAM_API seam_status seam_exchange_apply(seam_exchange* exchange, seam_field from, seam_field to,
                                         seam_op op, void* stream);

SEAM_API seam_status seam_exchange_post_receives(seam_exchange* exchange, seam_type type, int width,
                                                 seam_ticket* ticket);
/** Takes a snapshot of the listed entries and sends it. */
SEAM_API seam_status seam_exchange_send(seam_exchange* exchange, seam_ticket ticket,
                                        seam_field from, void* stream);
/** Waits for the messages and combines them into `to`. After a bad argument it may be repeated. */
SEAM_API seam_status seam_exchange_finish(seam_exchange* exchange, seam_ticket ticket,
                                          seam_field to, seam_op op, void* stream);

/** Local. Moves messages along without blocking. `done` may be NULL. */
SEAM_API seam_status seam_exchange_progress(seam_exchange* exchange, seam_ticket ticket, int* done);

/** Local. */
SEAM_API seam_status seam_exchange_describe(const seam_exchange* exchange,
                                            seam_description* description);
SEAM_API seam_status seam_exchange_counters(const seam_exchange* exchange, seam_counters* counters);

#ifdef __cplusplus
}
#endif

#endif
