#include "cli/process.hpp"

#include <csignal>
#include <cstdlib>

#include <malloc.h>
#include <sys/mman.h>

namespace moeconf::cli {
namespace {

/// Maps the heap that one render needs in one call, which is faster than a fault for each page.
/// Kernels before 5.14 refuse the call, and lose only that time.
void mapHeap() {
#if defined(M_MMAP_THRESHOLD) && defined(MADV_POPULATE_WRITE)
  constexpr std::size_t kLargestPage = std::size_t{64} * 1024;
  constexpr std::size_t kBytes = 11 * kLargestPage;
  // Otherwise the block would lie outside the heap, or go back to the kernel when it is freed.
  mallopt(M_MMAP_THRESHOLD, 2 * kBytes);
  mallopt(M_TRIM_THRESHOLD, 4 * kBytes);
  void* block = std::aligned_alloc(kLargestPage, kBytes);
  if (block != nullptr) {
    madvise(block, kBytes, MADV_POPULATE_WRITE);
  }
  std::free(block);
#endif
}

}  // namespace

void prepareProcess() {
  // A file size limit should fail the write, which can be undone, and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  mapHeap();
}

void endProcess(Exit status) {
#ifdef NDEBUG
  // Freeing the caches would only cost time. Debug builds do it, so that the leak checker runs.
  std::_Exit(static_cast<int>(status));
#else
  std::exit(static_cast<int>(status));
#endif
}

}  // namespace moeconf::cli
