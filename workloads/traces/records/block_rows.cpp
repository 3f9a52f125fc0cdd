#include <skewbench/workloads/traces/records/block_rows.h>
#include <skewbench/workloads/traces/records/find_first.h>
#include <skewbench/workloads/traces/records/http.h>
#include <skewbench/workloads/traces/row_columns.h>

#include <algorithm>

namespace skewbench {
namespace {

/// For a size that is missing, or an operation that is unknown, until its line is added.
constexpr std::uint64_t kLacking = UINT64_MAX;

static_assert(kBlockLines <= RowColumns::kMostRows);

}  // namespace

void BlockRows::prepare() {
  const RecordShape& shape = rows_.shape_;
  lacks_some_ = false;
  if (shape.part == KeyPart::kWhole) {
    keys_ = block_.find(&Record::key);
    ops_ = block_.find(&Record::op);
    block_.mend_unless([keys = keys_](std::size_t i) { return keys->size(i) != 0; },
                       [this](std::size_t /*line*/) { lacks_some_ = true; });
  } else {
    keys_ = &http_keys_;
    ops_ = &methods_;
    find_http_keys();
  }
  if (shape.has_op) read_operations(*ops_);

  const Cells* const sizes = block_.find(&Record::size);
  if (shape.has_size)
    read_numbers(sizes != nullptr ? *sizes : *block_.find(&Record::bytes), sizes_, true);
  if (shape.has_count) read_numbers(*block_.find(&Record::count), counts_, false);
  if (!shape.has_count || sizes == nullptr) return;
  block_.mend_unless([this](std::size_t i) { return (counts_[i] | sizes_[i]) >> 26 == 0; },
                     [this](std::size_t i) {
                       if (sizes_[i] != kLacking && counts_[i] > 0 &&
                           sizes_[i] > RowColumns::kMostAmount / counts_[i])
                         block_.mark_odd(i);
                     });
}

void BlockRows::find_http_keys() {
  const KeyPart part = rows_.shape_.part;
  const Cells* const requests = block_.find(&Record::request);
  const Cells* const queries = block_.find(&Record::query);
  const auto mend = [this](std::size_t i) { mend_http_key(i); };
  if (part == KeyPart::kAddress) return block_.for_each(mend);
  if (requests != nullptr) {
    split_requests(*requests);
  } else {
    http_keys_ = *block_.find(&Record::key);
    if (const Cells* const methods = block_.find(&Record::op)) methods_ = *methods;
    const auto is_from_root = [this](std::size_t i) -> bool {
      return (http_keys_.size(i) > 0) & (byte_at(http_keys_.heads[i], 0) == '/');
    };
    block_.mend_unless(is_from_root, mend);
  }
  if (part == KeyPart::kPath) {
    block_.for_each([this](std::size_t i) {
      http_keys_.stops[i] = find_first(http_keys_.starts[i], http_keys_.stops[i], '?');
    });
  } else if (queries != nullptr) {
    const auto is_blank = [queries](std::size_t i) -> bool {
      return queries->size(i) == (byte_at(queries->heads[i], 0) == '-');
    };
    block_.mend_unless(is_blank, mend);
  }
}

/// The usual request line has a method of 3 to 6 letters, a target from the root, and a version of
/// the usual length.
void BlockRows::split_requests(const Cells& requests) {
  constexpr std::int64_t kTail = sizeof " HTTP/1.1" - 1;
  block_.load_ends(requests, kTail + 1);
  const auto is_usual = [this, &requests, version = load_word("_ HTTP/1")](std::size_t i) -> bool {
    const std::uint64_t head = requests.heads[i];
    const std::int64_t method = first_of(zero_bytes(head ^ each_byte(' ')));
    const char* const start = requests.starts[i];
    methods_.starts[i] = start;
    methods_.stops[i] = start + method;
    methods_.heads[i] = head;
    http_keys_.starts[i] = start + method + 1;
    http_keys_.stops[i] = requests.stops[i] - kTail;
    const std::uint64_t tail = block_.words[i];
    return ((method - 3) >> 2 == 0) & (byte_at(head, method + 1) == '/') &
           (requests.size(i) > method + 1 + kTail) & ((tail ^ version) >> 8 == 0) &
           (byte_at(tail, 0) > ' ');
  };
  block_.mend_unless(is_usual, [this](std::size_t i) { mend_http_key(i); });
}

void BlockRows::mend_http_key(std::size_t line) {
  const Record& record = block_.record(line);
  std::string_view method = record.op;
  const std::string_view key = rows_.http_key(record, method);
  if (key.data() == nullptr) return block_.mark_odd(line);
  methods_.set(line, method);
  block_.keep(http_keys_, line, key);
}

void BlockRows::read_numbers(const Cells& texts, Numbers& numbers, bool may_be_missing) {
  const auto is_short = [&texts, &numbers](std::size_t i) {
    const std::uint64_t head = texts.heads[i];
    numbers[i] = value_of_digits(head, texts.size(i));
    return are_digits(head, texts.size(i));
  };
  block_.mend_unless(is_short, [&](std::size_t i) {
    numbers[i] = try_digits(texts[i]).value_or(kLacking);
    if (numbers[i] <= RowColumns::kMostAmount) return;
    if (!may_be_missing || !is_missing_size(texts[i])) return block_.mark_odd(i);
    lacks_some_ = true;
  });
}

void BlockRows::read_operations(const Cells& names) {
  const auto is_known = [this, &names, reads = known_reads_,
                         writes = known_writes_](std::size_t i) -> bool {
    const std::uint64_t size = names.size(i);
    const std::uint64_t word = name_word(names.heads[i], size);
    const auto is_among = [word](const auto& known) -> bool {
      return (word == known[0]) | (word == known[1]);
    };
    writes_[i] = is_among(writes);
    return (size - 1 < kLongestWordName) & (is_among(reads) | is_among(writes));
  };
  block_.mend_unless(is_known, [&](std::size_t i) {
    const std::optional<bool> writes = rows_.operations_.find(names[i]);
    writes_[i] = writes ? *writes : kLacking;
    if (!writes) {
      lacks_some_ = true;
      return;
    }
    auto& known = *writes ? known_writes_ : known_reads_;
    if (known.back() != 0 || names[i].size() > kLongestWordName) return;
    const std::uint64_t word = name_word(names.heads[i], names.size(i));
    *std::ranges::find_if(known, [&](auto other) { return other == 0 || other == word; }) = word;
  });
}

void BlockRows::read_times(std::size_t first, std::size_t last) {
  const Cells& texts = *block_.find(&Record::time);
  for (std::size_t i = first; i < last;) {
    const std::string_view text = texts[i];
    const std::int64_t time = times_[i++] = rows_.read_time(text);
    // A busy log repeats each date many times, and those rows need only be counted.
    if (time == kNoTime || text.size() < 16 || text.size() > 32) continue;
    const std::size_t repeats_from = i;
    const auto words_of = [tail = text.size() - 16](const char* start) {
      return std::array{load_word(start), load_word(start + 8), load_word(start + tail),
                        load_word(start + tail + 8)};
    };
    for (const auto date = words_of(text.data()); i < last; times_[i++] = time) {
      const auto next = words_of(texts.starts[i]);
      if (((date[0] ^ next[0]) | (date[1] ^ next[1]) | (date[2] ^ next[2]) | (date[3] ^ next[3]) |
           (text.size() ^ texts[i].size())) != 0)
        break;
    }
    rows_.read_times_ += i - repeats_from;
  }
}

std::span<const std::uint64_t> BlockRows::add(std::size_t first, std::size_t last) {
  const RecordShape& shape = rows_.shape_;
  const auto part = [&](const auto& column, bool is_used) {
    return std::span(column).subspan(first, is_used ? last - first : 0);
  };
  const RowColumns columns{.key_starts = part(keys_->starts, true),
                           .key_stops = part(keys_->stops, true),
                           .counts = part(counts_, shape.has_count),
                           .sizes = part(sizes_, shape.has_size),
                           .sizes_are_totals = block_.find(&Record::bytes) != nullptr,
                           .writes = part(writes_, shape.has_op || shape.are_writes),
                           .times = part(times_, shape.has_time),
                           .clients = part(clients_, shape.has_client)};
  for (std::size_t i = first; lacks_some_ && i < last; ++i) {
    rows_.empty_keys_ += keys_->size(i) == 0;
    rows_.missing_sizes_ += sizes_[i] == kLacking;
    if (sizes_[i] == kLacking) sizes_[i] = 0;
    if (writes_[i] != kLacking) continue;
    rows_.operations_.count_unknown((*ops_)[i]);
    writes_[i] = 0;
  }
  if (shape.has_time) read_times(first, last);
  if (shape.has_client) {
    const Cells* const named = block_.find(&Record::client);
    const Cells& clients = named != nullptr ? *named : *block_.find(&Record::address);
    for (std::size_t i = first; i < last; ++i) clients_[i] = logged_client(clients[i]);
  }
  rows_.file_.add(columns);
  return shape.has_count ? columns.counts : columns.sizes;
}

}  // namespace skewbench
