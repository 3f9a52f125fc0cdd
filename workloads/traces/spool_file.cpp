#include <skewbench/core/error.h>
#include <skewbench/core/file_room.h>
#include <skewbench/core/temporary_file.h>
#include <skewbench/workloads/traces/spool_file.h>

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace skewbench {

SpoolFile::~SpoolFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void SpoolFile::fail() const {
  throw RunError("cannot keep a part of the trace in {}: {}; set TMPDIR to another folder",
                 temporary_folder(), std::generic_category().message(errno));
}

std::uint64_t SpoolFile::append_bytes(std::span<const std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t start = size_;
  // The kernel takes whole, aligned blocks in well under half the time.
  constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
  while (!bytes.empty()) {
    const auto piece = bytes.first(std::min(bytes.size(), kBlockBytes - size_ % kBlockBytes));
    pending_.insert(pending_.end(), piece.begin(), piece.end());
    bytes = bytes.subspan(piece.size());
    size_ += piece.size();
    if (size_ % kBlockBytes == 0) write_pending();
  }
  return start;
}

void SpoolFile::write_pending() const {
  if (descriptor_ < 0) descriptor_ = open_temporary_file();
  if (descriptor_ < 0) fail();
  const auto waiting = std::ssize(pending_);
  announce_write(descriptor_, static_cast<std::int64_t>(size_) - waiting, waiting);
  for (std::span bytes(pending_); !bytes.empty();) {
    const ssize_t done = write(descriptor_, bytes.data(), bytes.size());
    if (done <= 0) fail();
    bytes = bytes.subspan(done);
  }
  pending_.clear();
}

void SpoolFile::read_bytes(std::uint64_t offset, std::span<std::byte> bytes) const {
  {
    const std::scoped_lock lock(mutex_);
    if (descriptor_ < 0) {
      std::ranges::copy(std::span(pending_).subspan(offset, bytes.size()), bytes.begin());
      return;
    }
    write_pending();
  }
  while (!bytes.empty()) {
    const ssize_t done = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done <= 0) fail();
    bytes = bytes.subspan(done);
    offset += done;
  }
}

}  // namespace skewbench
