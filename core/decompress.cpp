#include <skewbench/core/decompress.h>
#include <skewbench/core/input_buffer.h>

#include <bzlib.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <limits>
#include <new>

namespace skewbench {
namespace {

constexpr std::size_t kCompressedWindow = std::size_t{32} << 10;

/// The bytes of a source whose first have been looked at.
class PlainBytes final : public ByteSource {
 public:
  PlainBytes(InputBuffer start, ByteSource& rest) : start_(std::move(start)), rest_(rest) {}

  std::size_t read(std::span<char> out) override {
    if (start_.unread().empty()) return start_.exhausted() ? 0 : rest_.read(out);
    const std::size_t size = start_.unread().copy(out.data(), out.size());
    start_.consume(size);
    return size;
  }

  std::optional<FilePlace> pass_over(std::size_t bytes) override {
    return start_.unread().empty() && !start_.exhausted() ? rest_.pass_over(bytes) : std::nullopt;
  }

 private:
  InputBuffer start_;
  ByteSource& rest_;
};

class Decompressor : public ByteSource {
 public:
  explicit Decompressor(InputBuffer input) : input_(std::move(input)) {}

  std::size_t read(std::span<char> out) final {
    out = out.first(std::min<std::size_t>(out.size(), std::numeric_limits<int>::max()));
    while (true) {
      const bool at_end = input_.unread().empty() && !input_.refill();
      if (at_end && between_streams_) return 0;
      const Decoding step = decode(input_.unread(), out);
      input_.consume(step.consumed);
      between_streams_ = step.stream_ended;
      if (step.produced > 0) return step.produced;
      if (at_end && !between_streams_) {
        throw InputError("compressed data stops early; copy the file again");
      }
    }
  }

 protected:
  struct Decoding {
    std::size_t consumed;
    std::size_t produced;
    bool stream_ended;
  };

  /// `in` is empty only at the end of the input.
  virtual Decoding decode(std::string_view in, std::span<char> out) = 0;

  [[noreturn]] static void fail(std::string_view reason) {
    throw InputError("compressed data is corrupt ({}); copy the file again", reason);
  }
  bool between_streams() const { return between_streams_; }

 private:
  InputBuffer input_;
  bool between_streams_ = false;
};

class GzipDecompressor final : public Decompressor {
 public:
  explicit GzipDecompressor(InputBuffer input) : Decompressor(std::move(input)) { start_member(); }

 private:
  void start_member() {
    isal_inflate_init(&state_);
    isal_gzip_header_init(&header_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    in_header_ = true;
  }

  Decoding decode(std::string_view in, std::span<char> out) override {
    // Tapes and block devices pad with zeros. Data after them would mean that a part was wiped.
    if (between_streams() && (padded_ || in.front() == '\0')) {
      padded_ = true;
      if (in.find_first_not_of('\0') != std::string_view::npos) fail("zeros in its middle");
      return {in.size(), 0, true};
    }
    if (between_streams()) start_member();
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(in.data()));
    state_.avail_in = in.size();
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state_.avail_out = out.size();
    // isal_inflate() could read the header too, but forgets one that comes in two pieces.
    const int status =
        in_header_ ? isal_read_gzip_header(&state_, &header_) : isal_inflate(&state_);
    if (status == ISAL_INCORRECT_CHECKSUM) fail("wrong checksum");
    if (status < 0) fail(in_header_ ? "not a gzip header" : "not valid gzip");
    in_header_ = in_header_ && status != ISAL_DECOMP_OK;
    return {in.size() - state_.avail_in, out.size() - state_.avail_out,
            state_.block_state == ISAL_BLOCK_FINISH};
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
  bool padded_ = false;
};

class ZstdDecompressor final : public Decompressor {
 public:
  explicit ZstdDecompressor(InputBuffer input) : Decompressor(std::move(input)) {
    if (context_ == nullptr) throw std::bad_alloc();
    // Large traces are often packed with `zstd --long=31`, which the default limit refuses.
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  ~ZstdDecompressor() override { ZSTD_freeDCtx(context_); }

 private:
  Decoding decode(std::string_view in, std::span<char> out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_, &to, &from);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) {
      throw InputError("no memory for the window of this zstd data; pack it without --long");
    }
    if (ZSTD_isError(status) != 0) fail(ZSTD_getErrorName(status));
    return {from.pos, to.pos, status == 0};
  }

  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

class XzDecompressor final : public Decompressor {
 public:
  explicit XzDecompressor(InputBuffer input) : Decompressor(std::move(input)) {
    constexpr auto kAnyMemory = std::numeric_limits<std::uint64_t>::max();
    if (lzma_stream_decoder(&stream_, kAnyMemory, LZMA_CONCATENATED) != LZMA_OK)
      throw std::bad_alloc();
  }
  ~XzDecompressor() override { lzma_end(&stream_); }

 private:
  Decoding decode(std::string_view in, std::span<char> out) override {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    stream_.avail_out = out.size();
    const lzma_ret status = lzma_code(&stream_, in.empty() ? LZMA_FINISH : LZMA_RUN);
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR)
      fail("not valid xz");
    return {in.size() - stream_.avail_in, out.size() - stream_.avail_out,
            status == LZMA_STREAM_END};
  }

  lzma_stream stream_{};
};

class Bzip2Decompressor final : public Decompressor {
 public:
  explicit Bzip2Decompressor(InputBuffer input) : Decompressor(std::move(input)) { start_stream(); }
  ~Bzip2Decompressor() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  void start_stream() {
    if (BZ2_bzDecompressInit(&stream_, /*verbosity=*/0, /*small=*/0) != BZ_OK)
      throw std::bad_alloc();
  }

  Decoding decode(std::string_view in, std::span<char> out) override {
    if (between_streams()) {
      BZ2_bzDecompressEnd(&stream_);
      start_stream();
    }
    stream_.next_in = const_cast<char*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = out.data();
    stream_.avail_out = out.size();
    const int status = BZ2_bzDecompress(&stream_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status != BZ_OK && status != BZ_STREAM_END) fail("not valid bzip2");
    return {in.size() - stream_.avail_in, out.size() - stream_.avail_out, status == BZ_STREAM_END};
  }

  bz_stream stream_{};
};

class Utf16Text final : public ByteSource {
 public:
  explicit Utf16Text(InputBuffer input) : input_(std::move(input)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw InputError("this system cannot convert UTF-16 text; save it as UTF-8");
    }
  }
  ~Utf16Text() override { iconv_close(converter_); }

  std::size_t read(std::span<char> out) override {
    while (ready_.empty()) {
      convert();
      if (!ready_.empty() || input_.refill()) continue;
      if (input_.unread().empty()) return 0;
      throw InputError("UTF-16 text stops in the middle of a character; copy the file again");
    }
    const std::size_t size = ready_.copy(out.data(), out.size());
    ready_.remove_prefix(size);
    return size;
  }

 private:
  void convert() {
    char* from = const_cast<char*>(input_.unread().data());
    std::size_t left = input_.unread().size();
    char* to = text_.data();
    std::size_t room = text_.size();
    if (iconv(converter_, &from, &left, &to, &room) != 0 && errno == EILSEQ) {
      throw InputError("the text starts as UTF-16, but is not valid UTF-16 throughout");
    }
    input_.consume(input_.unread().size() - left);
    ready_ = {text_.data(), text_.size() - room};
  }

  InputBuffer input_;
  iconv_t converter_ = iconv_open("UTF-8", "UTF-16");
  std::array<char, kCompressedWindow> text_{};
  std::string_view ready_;
};

bool starts_as_gzip(std::string_view start) {
  return start.starts_with("\x1f\x8b\x08") || start == "\x1f\x8b";
}

/// A key could start with its letters alone, so the mark of a block or of the end must follow.
bool starts_as_bzip2(std::string_view start) {
  return start.starts_with("BZh") && start.size() >= 10 &&
         (start.substr(4, 6) == "1AY&SY" || start.substr(4, 6) == "\x17rE8P\x90");
}

/// UTF-32 and binary records may start with the same two bytes, but soon have a zero character.
bool starts_as_utf16(std::string_view start) {
  if (!start.starts_with("\xFF\xFE") && !start.starts_with("\xFE\xFF")) return false;
  for (std::size_t i = 0; i + 1 < start.size(); i += 2) {
    if (start[i] == '\0' && start[i + 1] == '\0') return false;
  }
  return true;
}

bool starts_as_zstd(std::string_view start) {
  // pzstd starts its files with a skippable frame.
  const bool skippable =
      start.size() >= 4 && (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2a\x4d\x18";
  return skippable || start.starts_with("\x28\xb5\x2f\xfd");
}

std::unique_ptr<ByteSource> decompressed(ByteSource& source) {
  InputBuffer input(source, kCompressedWindow);
  const std::string_view start = input.unread();
  if (starts_as_gzip(start)) return std::make_unique<GzipDecompressor>(std::move(input));
  if (starts_as_zstd(start)) return std::make_unique<ZstdDecompressor>(std::move(input));
  if (starts_as_bzip2(start)) return std::make_unique<Bzip2Decompressor>(std::move(input));
  if (start.starts_with("\xFD\x37zXZ")) return std::make_unique<XzDecompressor>(std::move(input));
  return std::make_unique<PlainBytes>(std::move(input), source);
}

class DecodedSource final : public ByteSource {
 public:
  explicit DecodedSource(ByteSource& source) : unpacked_(decompressed(source)) {
    InputBuffer input(*unpacked_, kCompressedWindow);
    if (starts_as_utf16(input.unread())) {
      text_ = std::make_unique<Utf16Text>(std::move(input));
    } else {
      text_ = std::make_unique<PlainBytes>(std::move(input), *unpacked_);
    }
  }

  std::size_t read(std::span<char> out) override { return text_->read(out); }
  std::optional<FilePlace> pass_over(std::size_t bytes) override { return text_->pass_over(bytes); }

 private:
  std::unique_ptr<ByteSource> unpacked_;
  std::unique_ptr<ByteSource> text_;
};

}  // namespace

std::unique_ptr<ByteSource> decoded(ByteSource& source) {
  return std::make_unique<DecodedSource>(source);
}

}  // namespace skewbench
