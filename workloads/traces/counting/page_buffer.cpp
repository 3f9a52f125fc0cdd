#include <skewbench/workloads/traces/counting/page_buffer.h>

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace skewbench {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
/// A multiple of every page size in use.
constexpr std::size_t kPageCopyStep = std::size_t{64} << 10;

char* map_pages(std::size_t size) {
  void* const pages =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (size >= kHugePageBytes) madvise(pages, size, MADV_HUGEPAGE);
#endif
  return static_cast<char*>(pages);
}

}  // namespace

PageBuffer::~PageBuffer() { munmap(data_, size_); }

void PageBuffer::resize(std::size_t size, std::size_t kept) {
  char* const fresh = map_pages(size);
  const std::size_t step = size_ < 4 * kHugePageBytes ? kPageCopyStep : kHugePageBytes;
  std::size_t moved = 0;
  for (; moved + step < kept; moved += step) {
    std::memcpy(fresh + moved, data_ + moved, step);
    munmap(data_ + moved, step);
  }
  if (data_ != nullptr) {
    std::memcpy(fresh + moved, data_ + moved, kept - moved);
    munmap(data_ + moved, size_ - moved);
  }
  data_ = fresh;
  size_ = size;
}

}  // namespace skewbench
