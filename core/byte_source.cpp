#include <skewbench/core/byte_source.h>
#include <skewbench/core/inputs.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace skewbench {
namespace {

[[noreturn]] void fail_to(std::string_view action) {
  throw InputError("cannot {}: {}", action, std::generic_category().message(errno));
}

}  // namespace

void FilePlace::read(std::span<char> out) const {
  for (std::size_t done = 0; done < out.size();) {
    const ssize_t size =
        pread(descriptor, &out[done], out.size() - done, static_cast<off_t>(offset + done));
    if (size == 0) throw InputError("the file got shorter while it was read; read a copy of it");
    if (size < 0 && errno != EINTR) fail_to("read");
    done += std::max<ssize_t>(size, 0);
  }
}

std::size_t TextSource::read(std::span<char> out) {
  const std::size_t size = rest_.copy(out.data(), out.size());
  rest_.remove_prefix(size);
  return size;
}

FileSource::FileSource(const std::string& path)
    : descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail_to("open");
  struct stat status{};
  if (fstat(descriptor_, &status) == 0) remember_input(status);
  if (!S_ISREG(status.st_mode)) return;
  size_ = status.st_size;
  offset_ = lseek(descriptor_, 0, SEEK_CUR);  // Standard input may have been read in part.
}

FileSource::~FileSource() { close(descriptor_); }

std::size_t FileSource::read(std::span<char> out) {
  while (true) {
    const ssize_t size =
        size_ > 0 ? pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset_))
                  : ::read(descriptor_, out.data(), out.size());
    offset_ += std::max<ssize_t>(size, 0);
    if (size >= 0) return size;
    if (errno != EINTR) fail_to("read");
  }
}

std::optional<FilePlace> FileSource::pass_over(std::size_t bytes) {
  if (size_ == 0 || offset_ + bytes > size_) return std::nullopt;
  return FilePlace{descriptor_, std::exchange(offset_, offset_ + bytes)};
}

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

std::uint64_t input_size(const std::string& path) {
  struct stat status{};
  const bool readable = path == "-"
                            ? fstat(STDIN_FILENO, &status) == 0
                            : stat(path.c_str(), &status) == 0 && access(path.c_str(), R_OK) == 0;
  if (!readable) fail_to("open");
  if (S_ISDIR(status.st_mode)) throw InputError("this is a directory; name the files in it");
  remember_input(status);
  return S_ISREG(status.st_mode) ? status.st_size : 0;
}

}  // namespace skewbench
