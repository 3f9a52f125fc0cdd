#include <skewbench/core/error.h>
#include <skewbench/core/file_room.h>
#include <skewbench/core/temporary_file.h>
#include <skewbench/harness/report/output.h>

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace skewbench {
namespace {

[[noreturn]] void fail_to_write(const std::string& name) {
  if (errno == EPIPE) throw OutputClosed();
  throw RunError("cannot write {}: {}", name, std::strerror(errno));
}

int close_file(std::FILE* file) { return file == stdout ? 0 : std::fclose(file); }

}  // namespace

Output::Output(FileHandle file, std::string name) : file_(std::move(file)), name_(std::move(name)) {
  if (!file_) fail_to_write(name_);
}

Output Output::standard() { return {FileHandle(stdout, close_file), "to standard output"}; }

Output Output::file(const std::filesystem::path& path) {
  return {FileHandle(std::fopen(path.c_str(), "wb"), close_file), path.filename()};
}

Output Output::standard_when_whole() {
  Output held = temporary();
  held.is_held_ = true;
  return held;
}

Output Output::temporary() {
  const int descriptor = open_temporary_file();
  return {FileHandle(descriptor < 0 ? nullptr : fdopen(descriptor, "w+b"), close_file),
          "a temporary file in " + temporary_folder() + " (TMPDIR)"};
}

Output Output::into(std::function<void(std::string_view)> sink) {
  Output out;
  out.sink_ = std::move(sink);
  return out;
}

void Output::drain(std::string_view more) {
  if (sink_) {
    sink_(buffer_ += more);
  } else {
    if (!more.empty())
      announce_write(fileno(file_.get()), ftello(file_.get()),
                     std::ssize(buffer_) + std::ssize(more));
    for (const std::string_view text : {std::string_view(buffer_), more}) {
      if (!text.empty() && std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size())
        fail_to_write(name_);
    }
  }
  buffer_.clear();
}

void Output::flush() {
  drain();
  if (file_ && std::fflush(file_.get()) != 0) fail_to_write(name_);
  if (!is_held_) return;
  Output out = standard();
  copy_to(out);
  out.flush();
}

void Output::copy_to(Output& out) {
  if (!buffer_.empty()) drain();
  if (std::fseek(file_.get(), 0, SEEK_SET) != 0) fail_to_write(name_);
  std::string chunk(kBufferBytes, '\0');
  while (std::feof(file_.get()) == 0) {
    const std::size_t bytes = std::fread(chunk.data(), 1, chunk.size(), file_.get());
    if (std::ferror(file_.get()) != 0) throw RunError("cannot read {} back", name_);
    out.write({chunk.data(), bytes});
  }
}

bool Output::is_terminal() const {
  return file_ && isatty(fileno(is_held_ ? stdout : file_.get())) != 0;
}

}  // namespace skewbench
