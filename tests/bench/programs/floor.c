/* The floor: a bare loop on all cores that only calls the codec, and reads or writes the files.
 * It knows arrays of three axes that their chunks divide evenly, and ends the process on a failure. */
#include <blosc.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { NONE, LZ4, ZSTD, GZIP };

/* Without shards, a file has the shape of a chunk. */
struct layout {
  int64_t shape[3], file[3], chunk[3], width, codec;
};

/* An entry of a shard's index. */
struct extent {
  uint64_t offset, size;
};

/* What a thread keeps from chunk to chunk. */
struct tools {
  char *plain, *packed;
  ZSTD_CCtx* zstd_packer;
  ZSTD_DCtx* zstd_unpacker;
  struct libdeflate_compressor* gzip_packer;
  struct libdeflate_decompressor* gzip_unpacker;
};

static void require(bool holds, const char* what) {
  if (holds) return;
  perror(what);
  _exit(1);
}

static int64_t count(const int64_t* whole, const int64_t* part) {
  return whole[0] / part[0] * (whole[1] / part[1]) * (whole[2] / part[2]);
}

/* Moves `corner` on to the part of that number. */
static void advance(int64_t* corner, int64_t number, const int64_t* whole, const int64_t* part) {
  for (int axis = 2; axis >= 0; --axis) {
    corner[axis] += number % (whole[axis] / part[axis]) * part[axis];
    number /= whole[axis] / part[axis];
  }
}

static size_t chunk_bytes(const struct layout* a) {
  return (size_t)(a->chunk[0] * a->chunk[1] * a->chunk[2] * a->width);
}

static bool is_sharded(const struct layout* a) { return count(a->file, a->chunk) > 1; }

static struct tools new_tools(const struct layout* a) {
  return (struct tools){
      malloc(chunk_bytes(a)), malloc(2 * chunk_bytes(a)),     ZSTD_createCCtx(),
      ZSTD_createDCtx(),      libdeflate_alloc_compressor(5), libdeflate_alloc_decompressor()};
}

static void free_tools(const struct tools* t) {
  free(t->plain);
  free(t->packed);
  ZSTD_freeCCtx(t->zstd_packer);
  ZSTD_freeDCtx(t->zstd_unpacker);
  libdeflate_free_compressor(t->gzip_packer);
  libdeflate_free_decompressor(t->gzip_unpacker);
}

static int open_file(const char* root, const struct layout* a, int64_t number, int flags) {
  int64_t corner[3] = {0};
  advance(corner, number, a->shape, a->file);
  char path[4096];
  size_t length = (size_t)snprintf(path, sizeof path, "%s/c", root);
  for (int axis = 0; axis < 3; ++axis) {
    if (flags & O_CREAT) mkdir(path, 0777);
    length +=
        (size_t)snprintf(path + length, sizeof path - length, "/%d", (int)(corner[axis] / a->file[axis]));
  }
  const int file = open(path, flags, 0666);
  require(file >= 0, path);
  return file;
}

/* The offset of a chunk's first element in the whole array. */
static int64_t place(const struct layout* a, int64_t file, int64_t chunk) {
  int64_t corner[3] = {0};
  advance(corner, file, a->shape, a->file);
  advance(corner, chunk, a->file, a->chunk);
  return ((corner[0] * a->shape[1] + corner[1]) * a->shape[2] + corner[2]) * a->width;
}

static void copy_chunk(const struct layout* a, char* to, const int64_t* to_shape, const char* from,
                       const int64_t* from_shape) {
  for (int64_t i = 0; i < a->chunk[0]; ++i) {
    for (int64_t j = 0; j < a->chunk[1]; ++j) {
      memcpy(to + (i * to_shape[1] + j) * to_shape[2] * a->width,
             from + (i * from_shape[1] + j) * from_shape[2] * a->width, (size_t)(a->chunk[2] * a->width));
    }
  }
}

static size_t pack(const struct layout* a, const struct tools* t, const char* in) {
  const size_t size = chunk_bytes(a);
  if (a->codec == ZSTD) return ZSTD_compressCCtx(t->zstd_packer, t->packed, 2 * size, in, size, 3);
  if (a->codec == GZIP) return libdeflate_gzip_compress(t->gzip_packer, in, size, t->packed, 2 * size);
  return (size_t)blosc_compress_ctx(1, BLOSC_SHUFFLE, (size_t)a->width, size, in, t->packed, 2 * size, "lz4",
                                    0, 1);
}

static void read_chunk(const struct layout* a, const struct tools* t, int file, int64_t chunk, char* out) {
  const size_t size = chunk_bytes(a);
  struct extent stored = {0, 2 * size};
  if (is_sharded(a)) {
    const off_t from_end = 4 + (count(a->file, a->chunk) - chunk) * (off_t)sizeof stored;
    require(pread(file, &stored, sizeof stored, lseek(file, 0, SEEK_END) - from_end) > 0, "pread");
  }
  const ssize_t got = a->codec == NONE ? pread(file, out, size, (off_t)stored.offset)
                                       : pread(file, t->packed, stored.size, (off_t)stored.offset);
  require(got > 0, "pread");
  if (a->codec == LZ4) blosc_decompress_ctx(t->packed, out, size, 1);
  if (a->codec == ZSTD) ZSTD_decompressDCtx(t->zstd_unpacker, out, size, t->packed, (size_t)got);
  if (a->codec == GZIP) libdeflate_gzip_decompress(t->gzip_unpacker, t->packed, (size_t)got, out, size, NULL);
}

static void append_index(int file, const struct extent* index, size_t bytes, off_t end) {
  uint32_t crc = ~0U;
  for (size_t i = 0; i < bytes; ++i) {
    crc ^= ((const uint8_t*)index)[i];
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc & 1 ? 0x82F63B78 : 0);
  }
  crc = ~crc;
  require(pwrite(file, index, bytes, end) > 0 && pwrite(file, &crc, 4, end + (off_t)bytes) > 0, "pwrite");
}

void floor_write(const char* root, const struct layout* a, const char* values) {
  const int64_t chunks = count(a->file, a->chunk);
#pragma omp parallel
  {
    const struct tools t = new_tools(a);
    struct extent* index = calloc((size_t)chunks, sizeof *index);
#pragma omp for schedule(dynamic)
    for (int64_t number = 0; number < count(a->shape, a->file); ++number) {
      const int file = open_file(root, a, number, O_WRONLY | O_CREAT);
      uint64_t end = 0;
      for (int64_t chunk = 0; chunk < chunks; ++chunk) {
        const char* in = values + place(a, number, chunk);
        if (is_sharded(a)) {
          copy_chunk(a, t.plain, a->chunk, in, a->shape);
          in = t.plain;
        }
        index[chunk] = (struct extent){end, a->codec == NONE ? chunk_bytes(a) : pack(a, &t, in)};
        require(write(file, a->codec == NONE ? in : t.packed, index[chunk].size) > 0, "write");
        end += index[chunk].size;
      }
      if (is_sharded(a)) append_index(file, index, (size_t)chunks * sizeof *index, (off_t)end);
      close(file);
    }
    free(index);
    free_tools(&t);
  }
}

void floor_read(const char* root, const struct layout* a, char* values) {
  const int64_t chunks = count(a->file, a->chunk);
#pragma omp parallel
  {
    const struct tools t = new_tools(a);
#pragma omp for schedule(dynamic)
    for (int64_t number = 0; number < count(a->shape, a->file); ++number) {
      const int file = open_file(root, a, number, O_RDONLY);
      for (int64_t chunk = 0; chunk < chunks; ++chunk) {
        char* out = values + place(a, number, chunk);
        read_chunk(a, &t, file, chunk, is_sharded(a) ? t.plain : out);
        if (is_sharded(a)) copy_chunk(a, out, a->shape, t.plain, a->chunk);
      }
      close(file);
    }
    free_tools(&t);
  }
}

/* On one thread, since a codec's frame cannot be shared out. */
void floor_read_chunk(const char* root, const struct layout* a, int64_t number, int64_t chunk, char* values) {
  static struct tools t;
  if (t.plain == NULL) t = new_tools(a);
  const int file = open_file(root, a, number, O_RDONLY);
  read_chunk(a, &t, file, chunk, values);
  close(file);
}
