#pragma once

#include <skewbench/model/assignment.h>
#include <skewbench/strategies/cluster_file.h>

#include <string>

namespace skewbench {

/// The JSON that `kafka-reassign-partitions` takes, for each partition of the file's topic whose
/// brokers or preferred leader are not those of `after`. Under `undo`, which the tool ignores, is
/// the one that leads back. Throws UsageError for a broker without an id.
std::string kafka_reassignment(const ClusterFile& file, const Cluster& brokers,
                               const Assignment& after);

}  // namespace skewbench
