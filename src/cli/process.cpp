// The figures in this file are for `moeconf render configs/examples/a3-64k.yaml` in the static
// release build on x86-64, which takes 2.2 ms of CPU time (median of 1,500 runs).
#include "cli/process.hpp"

#include <csignal>
#include <cstdlib>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace moeconf::cli {
namespace {

/// Maps the heap that a render needs in one call, instead of one page fault for each page. This
/// cuts the faults from 252 to 110, and saves a tenth of the time; a render for four hosts needs a
/// larger heap, and saves 5%. Kernels before 5.14 refuse the call, which does no harm.
void mapHeap() {
#if defined(M_MMAP_THRESHOLD) && defined(MADV_POPULATE_WRITE)
  // This is a whole number of pages also on Arm kernels, whose pages may have 64 KiB.
  constexpr std::size_t kHeapBytes = std::size_t{576} * 1024;
  const auto pageBytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));

  // These keep the block inside the heap, and keep it mapped after it is freed.
  mallopt(M_MMAP_THRESHOLD, 2 * kHeapBytes);
  mallopt(M_TRIM_THRESHOLD, 4 * kHeapBytes);

  void* block = std::aligned_alloc(pageBytes, kHeapBytes);
  if (block != nullptr) {
    madvise(block, kHeapBytes, MADV_POPULATE_WRITE);
  }
  std::free(block);
#endif
}

}  // namespace

void prepareProcess() {
  // Beyond a file size limit, a write then fails and can be undone. The signal would end the run.
  std::signal(SIGXFSZ, SIG_IGN);
  mapHeap();
}

void endProcess(Exit status) {
#ifdef NDEBUG
  // This skips freeing the catalogs, which takes 0.21 million instructions (4%) and 0.07 ms.
  std::_Exit(static_cast<int>(status));
#else
  // The leak checker runs only on a normal exit.
  std::exit(static_cast<int>(status));
#endif
}

}  // namespace moeconf::cli
