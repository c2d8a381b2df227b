#include "progress/capture.hpp"

#include "support/deferred_device.hpp"

#if defined(SEAM_WITH_GPU)
#include "support/graph.hpp"
#endif

namespace seam::test {

std::function<void()> capture(detail::Device& device, Stream stream,
                              const std::function<void()>& work) {
#if defined(SEAM_WITH_GPU)
  if (device.backend() != Backend::host) {
    return [graph = std::make_shared<Graph>(stream, work)] { graph->replay(); };
  }
#endif
  return capture_deferred(device, stream, work);
}

}  // namespace seam::test
