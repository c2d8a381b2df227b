/* Marks the names that the shared library exports. */
#ifndef SEAM_EXPORT_H
#define SEAM_EXPORT_H

#if defined(__GNUC__) && defined(__cplusplus)
#define SEAM_API [[gnu::visibility("default")]] /* The only form that may follow [[nodiscard]]. */
#elif defined(__GNUC__)
#define SEAM_API __attribute__((visibility("default")))
#else
#define SEAM_API
#endif

#endif
