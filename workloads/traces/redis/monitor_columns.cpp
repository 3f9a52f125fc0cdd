#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/log_strings.h>
#include <skewbench/workloads/traces/records/find_first.h>
#include <skewbench/workloads/traces/redis/monitor_columns.h>

namespace skewbench {
namespace {

/// Whether the low bytes of `word` are `text`.
constexpr bool word_starts_with(std::uint64_t word, std::string_view text) {
  std::uint64_t wanted = 0;
  for (std::size_t i = text.size(); i > 0; --i) wanted = wanted << 8 | text[i - 1];
  return (word ^ wanted) << (64 - 8 * text.size()) == 0;
}

/// Whether only whole arguments follow the one that `quote` closes.
bool has_sound_arguments(const char* quote, const char* end) {
  while (end - quote > 3 && quote[1] == ' ' && quote[2] == '"') {
    quote += 2;
    do {
      quote = find_first(quote + 1, end, '"');
    } while (quote != end && is_escaped_quote(quote));
  }
  return quote + 1 == end;
}

}  // namespace

void MonitorColumns::cut(LineBlock& block) {
  const auto give_up = [&](std::size_t i) { block.mark_odd(i); };

  // 1700000000.000010 [0 192.0.2.10:50312]
  Cells& stamps = block.column(nullptr);
  block.cut(stamps, '[', '[', /*reach=*/4);
  block.mend_unless(
      [this, &block, &stamps](std::size_t i) -> bool {
        const std::uint64_t digits = block.words[i] >> 16;
        const std::int64_t more = byte_at(digits, 1) != ' ';
        databases[i] = more != 0 ? 10 * (digits & 15) + (digits >> 8 & 15) : digits & 15;
        block.cursors[i] = stamps.stops[i] + 2 + more;
        return (stamps.size(i) == 18) & are_digits(digits, 1 + more) &
               (byte_at(digits, 1 + more) == ' ');
      },
      give_up);
  block.load_ends(stamps, 16);
  block.mend_unless(
      [this, &block, &stamps](std::size_t i) -> bool {
        const std::uint64_t head = stamps.heads[i];
        const std::uint64_t seconds =
            value_of_digits(head, 2) * 100'000'000 + value_of_digits(block.words[i], 8);
        times[i] = static_cast<std::int64_t>(seconds * 1'000'000'000);
        return are_digits(head, 2) & (byte_at(head, 0) < '9') & are_digits(block.words[i], 8);
      },
      give_up);
  block.load_ends(stamps, 8);
  block.mend_unless(
      [this, &block](std::size_t i) -> bool {
        const std::uint64_t word = block.words[i];
        times[i] = static_cast<std::int64_t>(times[i] + value_of_digits(word >> 8, 6) * 1000);
        return (byte_at(word, 0) == '.') & are_digits(word >> 8, 6) & (byte_at(word, 7) == ' ');
      },
      give_up);
  block.cut(clients, ']', '"', /*reach=*/3);
  block.mend_unless(
      [this, &block](std::size_t i) {
        block.cursors[i] = clients.stops[i] + 3;
        return word_starts_with(block.words[i] >> 8, "] \"");
      },
      [&](std::size_t i) {  // An IPv6 address has brackets of its own.
        const char* const quote = find_first(clients.stops[i], block.lines.stops[i], '"');
        if (!word_starts_with(load_word(quote - 2), "] ")) return block.mark_odd(i);
        clients.stops[i] = quote - 2;
        block.cursors[i] = quote + 1;
      });

  block.cut(names, '"', '\\', /*reach=*/3);
  block.mend_unless(
      [this, &block](std::size_t i) {
        block.cursors[i] = names.stops[i] + 3;
        return word_starts_with(block.words[i] >> 8, "\" \"");
      },
      give_up);
  block.for_each([&](std::size_t i) {
    commands[i] = recent.find(names[i], find_redis_command);
    if (commands[i] == nullptr || !commands[i]->has_one_key) block.mark_odd(i);
  });
  block.cut(keys, '"', '\\', /*reach=*/1);
  block.mend_unless(
      [this, &block](std::size_t i) -> bool {
        return (keys.stops[i] + 1 == block.lines.stops[i]) & (byte_at(block.words[i], 1) == '"');
      },
      [&](std::size_t i) {
        if (*keys.stops[i] != '"' || !has_sound_arguments(keys.stops[i], block.lines.stops[i]))
          block.mark_odd(i);
      });
}

}  // namespace skewbench
