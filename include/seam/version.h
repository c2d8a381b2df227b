/* The release that these headers belong to. The one that is linked may be later: seam::version()
 * and seam_version() name that.
 */
#ifndef SEAM_VERSION_H
#define SEAM_VERSION_H

#define SEAM_VERSION_MAJOR 1
#define SEAM_VERSION_MINOR 1
#define SEAM_VERSION_PATCH 0

/** For the preprocessor: true from the given release on. */
#define SEAM_VERSION_AT_LEAST(major, minor, patch)                \
  (SEAM_VERSION_MAJOR != (major)   ? SEAM_VERSION_MAJOR > (major) \
   : SEAM_VERSION_MINOR != (minor) ? SEAM_VERSION_MINOR > (minor) \
                                   : SEAM_VERSION_PATCH >= (patch))

#endif
