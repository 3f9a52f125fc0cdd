#include <skewbench/harness/advise/excerpt.h>

#include <algorithm>

namespace skewbench::advise {

Excerpt::Excerpt(std::shared_ptr<const Replay> whole, std::uint64_t warmup, std::uint64_t stretches,
                 std::uint64_t length)
    : whole_(std::move(whole)),
      warmup_(warmup),
      length_(length),
      spacing_(whole_->measured() / stretches),
      keys_(warmup + stretches * length),
      writes_(keys_.size()),
      times_(keys_.size()),
      clients_(whole_->client_count() > 0 ? keys_.size() : 0) {
  bool has_writes = false;
  bool has_times = false;
  for (std::uint64_t at = 0; at < keys_.size(); at = stretch_end(at)) {
    const std::uint64_t from = position_in_whole(at);
    const auto part = [&](auto& all) { return std::span(all).subspan(at, stretch_end(at) - at); };
    whole_->read_keys(from, part(keys_));
    has_writes = whole_->read_writes(from, part(writes_));
    if (!clients_.empty()) whole_->read_clients(from, part(clients_));
    has_times = whole_->read_times(from, part(times_));
    const double start = at > 0 ? times_[at - 1] : 0;
    for (const double first = times_[at]; double& time : part(times_))
      time = start + (time - first);
  }
  if (!has_writes) writes_ = {};
  if (!has_times) times_ = {};

  std::vector<KeyIndex> numbers(whole_->key_count());
  for (const KeyIndex key : keys_) numbers[key] = 1;
  for (KeyIndex key = 0; key < numbers.size(); ++key) {
    if (numbers[key] == 0) continue;
    numbers[key] = static_cast<KeyIndex>(whole_keys_.size());
    whole_keys_.push_back(key);
  }
  for (KeyIndex& key : keys_) key = numbers[key];
}

void Excerpt::read_keys(std::uint64_t position, std::span<KeyIndex> keys) const {
  std::copy_n(keys_.data() + position, keys.size(), keys.begin());
}

bool Excerpt::read_writes(std::uint64_t position, std::span<std::uint8_t> writes) const {
  if (writes_.empty()) return false;
  std::copy_n(writes_.data() + position, writes.size(), writes.begin());
  return true;
}

bool Excerpt::read_times(std::uint64_t position, std::span<double> seconds) const {
  if (times_.empty()) return false;
  std::copy_n(times_.data() + position, seconds.size(), seconds.begin());
  return true;
}

void Excerpt::read_clients(std::uint64_t position, std::span<std::uint32_t> clients) const {
  std::copy_n(clients_.data() + position, clients.size(), clients.begin());
}

std::vector<double> Excerpt::request_sizes() const {
  const std::vector<double> all = whole_->request_sizes();
  std::vector<double> sizes(all.empty() ? 0 : whole_keys_.size());
  for (std::size_t key = 0; key < sizes.size(); ++key) sizes[key] = all[whole_keys_[key]];
  return sizes;
}

void Excerpt::name_keys(std::span<const KeyIndex> keys, KeyNames& names) const {
  std::vector<KeyIndex> in_whole(keys.size());
  std::ranges::transform(keys, in_whole.begin(), [&](KeyIndex key) { return whole_keys_[key]; });
  whole_->name_keys(in_whole, names);
}

std::vector<KeyShare> Excerpt::true_shares(std::uint64_t position, double least) const {
  std::vector<KeyShare> shares;
  for (const auto& [key, share] : whole_->true_shares(position_in_whole(position), least)) {
    const auto found = std::ranges::lower_bound(whole_keys_, key);
    if (found == whole_keys_.end() || *found != key) continue;
    shares.push_back({static_cast<KeyIndex>(found - whole_keys_.begin()), share});
  }
  return shares;
}

std::uint64_t Excerpt::phase_end(std::uint64_t position) const {
  const std::uint64_t in_whole = position_in_whole(position);
  return position +
         std::min(whole_->phase_end(in_whole) - in_whole, stretch_end(position) - position);
}

std::uint64_t Excerpt::position_in_whole(std::uint64_t position) const {
  if (position < warmup_) return whole_->warmup() - warmup_ + position;
  return whole_->warmup() + (position - warmup_) / length_ * spacing_ +
         (position - warmup_) % length_;
}

std::uint64_t Excerpt::stretch_end(std::uint64_t position) const {
  return position < warmup_ ? warmup_ : position + length_ - (position - warmup_) % length_;
}

}  // namespace skewbench::advise
