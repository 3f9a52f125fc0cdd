#include <skewbench/workloads/traces/chunks/chunk_reader.h>

#include <utility>

namespace skewbench {
namespace {

/// Chunks are smaller only in little memory.
constexpr std::size_t kLeastSharedChunkBytes = std::size_t{8} << 10;

}  // namespace

void ChunkReader::read_rest(TraceFile& file, const std::function<void()>& read_in_order,
                            const std::function<ChunkGuess(TraceFile& chunk)>& guess_for) {
  // A little short of a batch, so that few chunks need a second.
  cutter_.emplace(file.input_.read_from(*this), file.batch_->most_rows * 7 / 8, file.start().bytes);
  try {
    while (held_ > 0 || cutter_->has_more()) {
      pool_.set_jobs_tiny(cutter_->chunk_bytes() < kLeastSharedChunkBytes);
      if (held_ > 0 && join(chunks_[first_], file)) {
        drop_first();
      } else {
        file.input_.go_on();
        read_in_order();
        file.flush();
      }
      // The first request settles much, such as the unit of times.
      while (file.has_requests() && held_ < chunks_.size() && cutter_->has_more())
        start_guess(cut_chunk(), file, guess_for);
    }
  } catch (...) {
    while (held_ > 0) drop_first();  // Their jobs use what the format is about to destroy.
    throw;
  }
  pool_.set_jobs_tiny(false);
}

ChunkReader::Chunk& ChunkReader::cut_chunk() {
  Chunk& chunk = chunks_[(first_ + held_++) % chunks_.size()];
  cutter_->cut(chunk.text);
  return chunk;
}

void ChunkReader::start_guess(Chunk& chunk, TraceFile& file,
                              const std::function<ChunkGuess(TraceFile& chunk)>& guess_for) {
  if (!chunk.text.ends_line) return;
  chunk.batches.clear();
  chunk.file.emplace(file, [this, &chunk] { chunk.batches.keep(*chunk.file->batch_, workers_); });
  chunk.file->lends_short_keys_ = !workers_.use().needs_rows;
  chunk.guess = guess_for(*chunk.file);
  chunk.job.emplace(pool_, [this, &chunk, rows = file.batch_->most_rows](unsigned worker) {
    chunk.file->batch_ = &workers_.of(worker, rows);
    chunk.file->input_.show(chunk.text.load(texts_[worker]));
    chunk.guess.read();
    chunk.file->flush();
  });
}

bool ChunkReader::join(Chunk& chunk, TraceFile& file) {
  if (!chunk.job) return false;
  try {
    chunk.job->wait();
  } catch (const Error&) {
    return false;
  }
  if (!file.admits(*chunk.file) || !chunk.guess.join()) return false;
  file.join(*chunk.file);
  for (RequestBatch& batch : chunk.batches.kept()) {
    std::swap(batch, *file.batch_);
    file.flush();
    if (pool_.threads() > 1) continue;
    std::swap(batch, *file.batch_);  // It is in the cache.
    workers_.take_back(batch);
  }
  return true;
}

void ChunkReader::drop_first() {
  Chunk& chunk = chunks_[first_];
  chunk.job.reset();
  chunk.guess = {};
  first_ = (first_ + 1) % chunks_.size();
  --held_;
  unserved_.reset();
}

bool ChunkReader::go_on() {
  if (held_ == 0 && !cutter_->has_more()) return false;
  Chunk& chunk = held_ == 0 ? cut_chunk() : chunks_[first_];
  chunk.job.reset();
  unserved_ = chunk.text.load(served_text_);
  return true;
}

std::size_t ChunkReader::read(std::span<char> out) {
  while (unserved_ && unserved_->empty()) {
    const ChunkText& text = chunks_[first_].text;
    if (text.failure) std::rethrow_exception(text.failure);
    drop_first();
    if (!text.ends_line) go_on();
  }
  if (!unserved_) return 0;
  const std::size_t size = unserved_->copy(out.data(), out.size());
  unserved_->remove_prefix(size);
  return size;
}

}  // namespace skewbench
