#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace skewbench {

/// What the user should know of how files were read. The same words about several files become
/// one note, so that a thousand part files do not make a thousand lines.
class TraceNotes {
 public:
  /// A `count` other than 0 is summed over the files and follows the text.
  void add(const std::string& file, const std::string& text, std::uint64_t count = 0);

  /// In the order in which they were first added.
  std::vector<std::string> sentences() const;

 private:
  struct SharedNote {
    std::size_t position = 0;
    std::string first_file;
    std::uint64_t files = 0;
    std::uint64_t count = 0;
  };

  std::map<std::string, SharedNote> notes_;
};

}  // namespace skewbench
