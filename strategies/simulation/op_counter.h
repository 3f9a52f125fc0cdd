#pragma once

#include <skewbench/strategies/mitigations/operation.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace skewbench::simulation {

/// Nodes that only count their work. Every op ends at once.
class OpCounter : public routing::Nodes {
 public:
  explicit OpCounter(NodeId nodes) : by_node_(nodes) {
    only_counts_in(by_node_.data(), by_kind_.data());
  }
  OpCounter(const OpCounter&) = delete;
  OpCounter& operator=(const OpCounter&) = delete;

  routing::Reply perform(const routing::Operation& operation) override {
    by_node_[operation.node] += operation.cost;
    by_kind_[static_cast<std::size_t>(operation.kind)] += operation.cost;
    if (operation.key < sizes_.size())
      bytes_[operation.node] += sizes_[operation.key] * static_cast<double>(operation.cost);
    return {.node = operation.node};
  }

  /// From now on each op on a key also costs its size. Keeps the view.
  void count_bytes(std::span<const double> sizes) {
    sizes_ = sizes;
    if (!sizes.empty()) only_counts_in(nullptr, nullptr);
    bytes_.resize(sizes.empty() ? 0 : by_node_.size());
  }

  std::vector<std::uint64_t> bytes_by_node() const {
    std::vector<std::uint64_t> whole(bytes_.size());
    std::ranges::transform(bytes_, whole.begin(), [](double bytes) { return std::llround(bytes); });
    return whole;
  }

  const std::vector<std::uint64_t>& by_node() const { return by_node_; }
  std::uint64_t of_kind(routing::OperationKind kind) const {
    return by_kind_[static_cast<std::size_t>(kind)];
  }

  void clear_counts() {
    std::ranges::fill(by_node_, 0);
    std::ranges::fill(bytes_, 0);
    by_kind_ = {};
  }

 private:
  std::vector<std::uint64_t> by_node_;
  std::span<const double> sizes_;
  std::vector<double> bytes_;
  std::array<std::uint64_t, routing::kOperationKinds> by_kind_ = {};
};

}  // namespace skewbench::simulation
