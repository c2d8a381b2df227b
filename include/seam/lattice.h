/* Seam's C interface to the lattice. The headers in <seam/lattice/> define the operations,
 * and <seam/seam.h> the conventions for errors, arrays, options and streams.
 *
 * Dimensions 0 to 3 are x, y, z and t. In a set of dimensions, bit mu stands for dimension mu.
 * One thread at a time may use a lattice and its fields.
 */
#ifndef SEAM_LATTICE_H
#define SEAM_LATTICE_H

#include <seam/seam.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The lattice ---- */

typedef struct seam_lattice seam_lattice;

enum { SEAM_ALL_DIMENSIONS = 15 };

/** Zeros give the default of everything but the extents. */
typedef struct seam_geometry {
  int extents[4];   /**< Of the whole lattice. Each rank's share of each must be even. */
  int grid[4];      /**< Ranks along each dimension. Zeros are chosen for the least surface. */
  int position[4];  /**< This rank's place in the grid, if `has_position`. */
  int has_position; /**< On all ranks or none. Without it, x runs fastest. */
  unsigned forced;  /**< Dimensions that use the transport even where one rank spans them. */
  uint64_t reserved[4];
} seam_geometry;

/** This rank's part of the lattice. */
typedef struct seam_box {
  int extents[4];
  int origin[4]; /**< The global coordinates of its first site. */
  int grid[4], position[4];
  unsigned partitioned; /**< Dimensions in which hops out of the box lead to a ghost zone. */
} seam_box;

/** Collective. Fails on all ranks or none, leaving NULL. */
SEAM_API seam_status seam_lattice_create(MPI_Comm comm, const seam_geometry* geometry,
                                         const char* options, seam_lattice** lattice);
/** Sets `*lattice` to NULL. Its fields keep it alive; freeing the last of them is collective. */
SEAM_API seam_status seam_lattice_free(seam_lattice** lattice);

/** Local. */
SEAM_API seam_status seam_lattice_box(const seam_lattice* lattice, seam_box* box);
SEAM_API seam_status seam_lattice_describe(const seam_lattice* lattice,
                                           seam_description* description);
SEAM_API seam_status seam_lattice_counters(const seam_lattice* lattice, seam_counters* counters);

/* ---- Spinor fields. Calls are local, and ordered on their stream. ---- */

typedef struct seam_spinor seam_spinor;

/** SEAM_FLOAT32, SEAM_FLOAT64, or fixed point with a norm for each site. */
typedef int seam_precision;
enum { SEAM_FIXED16 = 100, SEAM_FIXED8 = 101, SEAM_SAME_PRECISION = -1 };

typedef int seam_parity;
enum { SEAM_EVEN, SEAM_ODD, SEAM_BOTH_PARITIES };

typedef int seam_basis;
enum { SEAM_DEGRAND_ROSSI, SEAM_UKQCD, SEAM_CHIRAL };

typedef int seam_placement;
enum { SEAM_DEVICE_MEMORY, SEAM_MAPPED_MEMORY };

typedef int seam_location;
enum { SEAM_TO_DEVICE, SEAM_TO_HOST };

/** Start from seam_default_spinor_format, which sets `internal`. */
typedef struct seam_spinor_format {
  int spins, colours;
  seam_precision precision;
  seam_parity parity;
  int slices;        /**< A fifth dimension, flavours or right-hand sides. */
  int five_d_parity; /**< The field's parity is that of x + y + z + t + slice. */
  seam_basis basis;  /**< Projection needs SEAM_UKQCD. */
  int pad;           /**< Sites to add to the stride. */
  uint64_t internal[8];
} seam_spinor_format;

/** One slice of 4 spins and 3 colours in double precision, with both parities, in SEAM_UKQCD. */
SEAM_API seam_spinor_format seam_default_spinor_format(void);

/** An application's array is [parity][slice][index][spin][colour][re, im]. Zeros mean that order,
 * in the DeGrand-Rossi basis. */
typedef struct seam_host_order {
  seam_basis basis;
  int colour_major; /**< [colour][spin] in place of [spin][colour]. */
  int odd_first;
  uint64_t reserved[4];
} seam_host_order;

/** Local. The array has these layers on both sides of the box, which `index` counts too. They are
 * kept in `reserved`. */
SEAM_API seam_status seam_host_order_set_padding(seam_host_order* order, const int padding[4]);

/** A field or a ghost zone, for kernels. The sites of a parity and slice begin at the byte
 *
 *     data[five_d_parity ? (parity + slice) % 2 : parity] + slice * slice_bytes.
 *
 * From there, number k = 2 * (colours * spin + colour) + (0 or 1 for re or im) of site i is element
 *
 *     (k / chunk * stride + i) * chunk + k % chunk.
 *
 * In fixed point, a float for each site follows the reals * stride elements, and multiplies them.
 */
typedef struct seam_spinor_view {
  void* data[2]; /**< NULL for a parity that the field lacks. */
  size_t slice_bytes;
  int stride, reals, chunk;
  seam_precision precision;
  int five_d_parity;
} seam_spinor_view;

/** A field of zeros. A NULL format is the default one. */
SEAM_API seam_status seam_spinor_create(const seam_lattice* lattice,
                                        const seam_spinor_format* format, seam_placement placement,
                                        seam_spinor** spinor);
/** A field of arbitrary numbers, in device memory that the lattice recycles. Neither making nor
 * freeing it waits for the device. Both are ordered on `stream`, which must outlive the field. */
SEAM_API seam_status seam_spinor_create_uninitialised(const seam_lattice* lattice,
                                                      const seam_spinor_format* format,
                                                      void* stream, seam_spinor** spinor);
/** Frees the memory that such fields have left behind, and so waits for the device. */
SEAM_API seam_status seam_lattice_trim_pool(seam_lattice* lattice);
/** A field in the caller's device memory, which must be aligned to 16 bytes. */
SEAM_API seam_status seam_spinor_wrap(const seam_lattice* lattice, const seam_spinor_format* format,
                                      void* data, size_t bytes, seam_spinor** spinor);
/** How much memory seam_spinor_wrap needs. */
SEAM_API seam_status seam_spinor_bytes(const seam_lattice* lattice,
                                       const seam_spinor_format* format, size_t* bytes);

/** A field that shares the numbers of one parity of `whole`, or of `count` of its slices. It keeps
 * them alive, and is freed like any other. */
SEAM_API seam_status seam_spinor_parity(const seam_spinor* whole, seam_parity parity,
                                        seam_spinor** part);
SEAM_API seam_status seam_spinor_component(const seam_spinor* whole, int first, int count,
                                           seam_spinor** part);

/** Sets `*spinor` to NULL. Releases its exchanges, and is collective if it has any. If one
 * cannot be released, returns that error and still frees the field. */
SEAM_API seam_status seam_spinor_free(seam_spinor** spinor);

SEAM_API seam_status seam_spinor_get_view(const seam_spinor* spinor, seam_spinor_view* view);

/** Copies a field of the same shape, converting its precision and basis. */
SEAM_API seam_status seam_spinor_assign(seam_spinor* to, const seam_spinor* from, void* stream);

/** From or to a seam_scalar array of real or complex numbers, in host or device memory. With
 * pageable host memory the work is done on return. A NULL `order` is one of zeros. The array's
 * length, if known, must be exactly the field's. */
SEAM_API seam_status seam_spinor_load(seam_spinor* spinor, seam_field from,
                                      const seam_host_order* order, void* stream);
SEAM_API seam_status seam_spinor_store(const seam_spinor* spinor, seam_field to,
                                       const seam_host_order* order, void* stream);

/** The field's exact bytes, to or from a buffer of just seam_spinor_bytes, in host or device
 * memory. With pageable host memory the work is done on return. */
SEAM_API seam_status seam_spinor_copy_to(const seam_spinor* spinor, void* buffer, size_t bytes,
                                         void* stream);
SEAM_API seam_status seam_spinor_copy_from(seam_spinor* spinor, const void* buffer, size_t bytes,
                                           void* stream);

/** Starts moving wrapped managed memory to where it is needed next. Other fields stay put. */
SEAM_API seam_status seam_spinor_prefetch(const seam_spinor* spinor, seam_location to,
                                          void* stream);

/** The field's format, box and memory, on one line. 256 characters are always enough. */
SEAM_API seam_status seam_spinor_to_string(const seam_spinor* spinor, char* text, size_t capacity);

/** Sources, in the field's own basis. Coordinates are global. */
SEAM_API seam_status seam_spinor_set_zero(seam_spinor* spinor, void* stream);
SEAM_API seam_status seam_spinor_set_point(seam_spinor* spinor, const int site[4], int spin,
                                           int colour, int slice, void* stream);
SEAM_API seam_status seam_spinor_set_constant(seam_spinor* spinor, int spin, int colour,
                                              double value, void* stream);
/** The same on the sites whose odd coordinates are the set `corner`. */
SEAM_API seam_status seam_spinor_set_corner(seam_spinor* spinor, unsigned corner, int spin,
                                            int colour, double value, void* stream);
/** offset + sin(pi half_waves x_mu / L_mu) at every spin and colour. */
SEAM_API seam_status seam_spinor_set_sinusoid(seam_spinor* spinor, int mu, int half_waves,
                                              double offset, void* stream);
SEAM_API seam_status seam_spinor_set_random(seam_spinor* spinor, uint64_t seed, void* stream);

/* ---- The halo exchange. Calls are collective unless they say otherwise. ---- */

/** The neighbour that a ghost zone comes from. */
typedef int seam_side;
enum { SEAM_BACKWARD, SEAM_FORWARD };

typedef int seam_twist;
enum { SEAM_NO_TWIST, SEAM_TWIST_SINGLET, SEAM_TWIST_DOUBLET };

/** What to exchange. Start from seam_default_halo, which sets `internal`, or pass NULL. */
typedef struct seam_halo {
  int depth; /**< 1 to 3. */
  int project, dagger;
  seam_twist twist;    /**< Sends a (psi +- i b gamma_5 psi + c psi_other). */
  double a, b, c;      /**< Without a twist they must stay 1, 0 and 0. */
  seam_precision wire; /**< Of the ghost zones, or SEAM_SAME_PRECISION for the field's. */
  unsigned dimensions; /**< Those left out do not communicate in this call. */
  void* stream;
  uint64_t internal[8];
} seam_halo;

/** One layer of whole sites in all dimensions, in the field's precision, on the null stream. */
SEAM_API seam_halo seam_default_halo(void);

/** The neighbours' sites within `depth` of the box. In zone[mu][side] a site's index is half its
 * position, which runs over the other three coordinates, lowest first, and then over the layers
 * by ascending coordinate. Its parity is that of its coordinates, continued beyond the box. */
typedef struct seam_ghosts {
  int extents[4]; /**< Of the box. */
  int depth;
  unsigned dimensions; /**< Those that have ghost zones. */
  seam_spinor_view zone[4][2];
} seam_ghosts;

/** Tunes and allocates, so that `in_flight` such exchanges never do. */
SEAM_API seam_status seam_halo_prepare(seam_spinor* spinor, const seam_halo* halo, int in_flight);

/** Packs the faces and sends them. The ticket belongs to `spinor` until seam_halo_release. */
SEAM_API seam_status seam_halo_start(seam_spinor* spinor, const seam_halo* halo,
                                     seam_ticket* ticket);
/** seam_halo_start in two steps. A wait or a release sends what has not been sent. */
SEAM_API seam_status seam_halo_pack(seam_spinor* spinor, const seam_halo* halo,
                                    seam_ticket* ticket);
SEAM_API seam_status seam_halo_send(seam_spinor* spinor, seam_ticket ticket);
/** seam_halo_start, then seam_halo_wait. */
SEAM_API seam_status seam_halo_exchange(seam_spinor* spinor, const seam_halo* halo,
                                        seam_ticket* ticket);

/** Local. Moves messages along, and says whether a wait for this zone would return at once. */
SEAM_API seam_status seam_halo_test(seam_spinor* spinor, seam_ticket ticket, int mu, seam_side side,
                                    int* arrived);
/** Later work on the exchange's stream may read this zone, or all of them. */
SEAM_API seam_status seam_halo_wait_face(seam_spinor* spinor, seam_ticket ticket, int mu,
                                         seam_side side);
SEAM_API seam_status seam_halo_wait(seam_spinor* spinor, seam_ticket ticket);

/** Local. The view is valid until seam_halo_release. */
SEAM_API seam_status seam_halo_ghosts(seam_spinor* spinor, seam_ticket ticket, seam_ghosts* ghosts);
/** Local, after a wait. Copies a zone, in the field's own basis, to an array in the order
 * [parity][slice][index in the zone][spin][colour][re, im]. */
SEAM_API seam_status seam_halo_store(seam_spinor* spinor, seam_ticket ticket, int mu,
                                     seam_side side, seam_field to);

/** Gives up the ghost zones once the stream gets here. */
SEAM_API seam_status seam_halo_release(seam_spinor* spinor, seam_ticket ticket);

/** The caller's operator, as functions that launch its kernels on the stream they are given. It
 * has `interior` and `boundary`, or a single pass, or all three. */
typedef struct seam_stencil {
  /** All that needs no ghost zone. */
  seam_overlap interior;
  /** Adds what comes from the zones of `dimensions`: all at once, or t, z, y and x in turn. */
  void (*boundary)(const seam_ghosts* ghosts, unsigned dimensions, void* stream, void* context);
  seam_overlap extra; /**< Other work to do while the messages travel, or NULL. */
  void* context;
  /** What the functions write. The tuner calls them many times, and then restores these fields. */
  seam_spinor* const* outputs;
  size_t output_count;
  const char* name; /**< Stencils of different names are tuned apart. No spaces. May be NULL. */
  uint64_t reserved[4];
} seam_stencil;

typedef void (*seam_single_pass)(const seam_ghosts* ghosts, void* stream, void* context);

/** Local. `pass` is the whole operator, once all zones are in, or NULL. If there is an interior
 * too, the tuner chooses between them under boundary=auto. It is kept in `reserved`. */
SEAM_API seam_status seam_stencil_set_single_pass(seam_stencil* stencil, seam_single_pass pass);

/** Exchanges the halo of `in` while the interior runs, and then runs the boundary. */
SEAM_API seam_status seam_stencil_apply(const seam_stencil* stencil, const seam_spinor* in,
                                        const seam_halo* halo);

/* ---- Gauge fields and hopping terms. Calls are collective unless they say otherwise. ---- */

typedef struct seam_gauge seam_gauge;

/** Start from seam_default_gauge_format, which sets `internal`, or pass NULL. */
typedef struct seam_gauge_format {
  seam_precision precision;    /**< SEAM_FLOAT64, SEAM_FLOAT32 or SEAM_FIXED16. */
  int numbers;                 /**< Kept of each link: 18 or, if the links are in SU(3), 12 or 8. */
  int length;                  /**< The sites that a link spans: 1 or 3. */
  double boundary_phase[4][2]; /**< [mu][re, im]. Multiplies links that cross the lattice's edge. */
  double anisotropy;           /**< Divides the links in x, y and z. */
  uint64_t internal[8];
} seam_gauge_format;

/** Periodic, isotropic links of length 1, as 18 numbers in double precision. */
SEAM_API seam_gauge_format seam_default_gauge_format(void);

/** `links` is a seam_scalar array in MILC order, [parity][index][mu][row][column][re, im], or four
 * separate ones in QDP order. Fails on all ranks or none, leaving NULL. */
SEAM_API seam_status seam_gauge_create(const seam_lattice* lattice, seam_field links,
                                       const seam_gauge_format* format, seam_gauge** gauge);
/** Sets `*gauge` to NULL. It is one of its lattice's fields. */
SEAM_API seam_status seam_gauge_free(seam_gauge** gauge);

/** Means of Re tr / 3. */
typedef struct seam_plaquette {
  double mean, spatial, temporal;
} seam_plaquette;

SEAM_API seam_status seam_gauge_plaquette(const seam_gauge* gauge, seam_plaquette* plaquette);
SEAM_API seam_status seam_gauge_link_trace(const seam_gauge* gauge, double* trace);

/** Links with their phases and anisotropy, for kernels: number k = 6 * row + 2 * column + (0 or 1).
 */
typedef struct seam_link_view {
  seam_spinor_view links; /**< Slice mu holds U_mu. */
  /** U_mu on the `length` layers behind the box, indexed as a ghost zone. Its data are NULL unless
   * mu is partitioned. */
  seam_spinor_view behind[4];
  uint64_t reserved[24];
} seam_link_view;

/** Local. For links that are kept as 18 floating-point numbers. */
SEAM_API seam_status seam_gauge_get_view(const seam_gauge* gauge, seam_link_view* view);

/** T = a (1 +- i b gamma_5 + c swap), where the swap is that of a doublet's flavours. Without a
 * twist, a, b and c must stay 1, 0 and 0. */
typedef struct seam_twist_factors {
  seam_twist kind;
  double a, b, c;
} seam_twist_factors;

/** out = x + a D in. Start from seam_default_hop, which sets `internal`, or pass NULL. */
typedef struct seam_hop {
  double a;
  const seam_spinor* x; /**< NULL is zero. It may be `out` or `in`. */
  int dagger;
  seam_precision wire; /**< Of the halo, or SEAM_SAME_PRECISION for the fields'. */
  unsigned dimensions; /**< In those left out, hops across the edge of the box are dropped. */
  void* stream;
  seam_overlap extra; /**< Other work to do while the faces travel, or NULL. It is called once. */
  void* context;
  seam_twist_factors twist;   /**< T D in place of D, and under `dagger` its adjoint. */
  seam_twist_factors x_twist; /**< T x in place of x, and under `dagger` T^+ x. */
  uint64_t internal[8];
} seam_hop;

/** out = D in, on the null stream. */
SEAM_API seam_hop seam_default_hop(void);

SEAM_API seam_status seam_wilson_hop(seam_spinor* out, const seam_gauge* links,
                                     const seam_spinor* in, const seam_hop* hop);
/** Local. */
SEAM_API seam_status seam_fifth_hop(seam_spinor* out, double mass, const seam_spinor* in,
                                    const seam_hop* hop);
SEAM_API seam_status seam_staggered_hop(seam_spinor* out, const seam_gauge* fat_links,
                                        const seam_gauge* long_links, const seam_spinor* in,
                                        const seam_hop* hop);

#ifdef __cplusplus
}
#endif

#endif
