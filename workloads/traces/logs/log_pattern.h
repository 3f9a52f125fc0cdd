#pragma once

#include <skewbench/workloads/traces/records/line_block.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

/// How a log writes the bytes that would confuse its readers.
enum class LogEscapes {
  kNone,
  kBackslash,  ///< `\x22` or `\"`.
  kHash,       ///< HAProxy's `#22`.
};

/// Takes lines apart by a format string in the manner of nginx's log_format: text, and `$name` or
/// `${name}` for a field. Two spaces stand for any run of them. It looks no further into a line
/// than the last field that it has a use for, and never goes back, so its time is linear.
class LogPattern {
 public:
  /// Throws UsageError if no field can give a key.
  LogPattern(std::string_view format, LogEscapes escapes);

  /// Whether `line` fits. The fields of `record` that the format has then point into it, or into
  /// `storage`; the others are left alone.
  bool match(std::string_view line, Record& record, std::string& storage) const;

  /// The same for each line of `block`, into its columns. Those that do not fit are odd.
  void cut(LineBlock& block) const;

  bool has(RecordField field) const;
  /// Whether the key is `$key`, which is no part of an HTTP request.
  bool has_plain_key() const { return has_plain_key_; }

  /// What a field must look like, and what it may hold of the text that follows it.
  enum Kind {
    kText,
    kPlainKey,
    kRequest,  // Up to here, any text will do.
    kKeyLength,
    kNumber,
    kStatus,
    kEpoch,
    kDate,
    kHostAndTarget,
    kClient,
    kClientAndPort,
    kIp,
  };

 private:
  struct FieldPlace {
    Kind kind = kText;
    RecordField field = nullptr;
    std::string after;  // Empty only for the last.
    bool quoted = false;
    bool padded = false;  // More spaces may follow `after`.
  };

  std::size_t end_of(const FieldPlace& slot, std::string_view rest) const;
  bool take_field(const FieldPlace& slot, std::string_view& rest, std::string_view& value) const;
  bool cut_field(const FieldPlace& slot, LineBlock& block) const;
  static void check_field(const FieldPlace& slot, LineBlock& block);
  char escape() const { return escapes_ == LogEscapes::kHash ? '#' : '\\'; }
  std::string_view decoded(std::string_view text, std::string& storage) const;

  std::string before_;
  std::vector<FieldPlace> slots_;
  LogEscapes escapes_;
  RecordField key_source_ = nullptr;
  bool has_plain_key_ = false;
};

}  // namespace skewbench
