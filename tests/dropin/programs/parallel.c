/* An MPI program that knows only netCDF: parallel [SCENE PATH]...
 *
 * A path with "classic" in it gets that format. A rank that sees something wrong ends the job. */
#include <errno.h>
#include <mpi.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A serial netCDF has these functions, but not their header. */
#if __has_include(<netcdf_par.h>)
#include <netcdf_par.h>
#else
enum { NC_INDEPENDENT, NC_COLLECTIVE };
int nc_create_par(const char* path, int mode, MPI_Comm ranks, MPI_Info hints, int* id);
int nc_open_par(const char* path, int mode, MPI_Comm ranks, MPI_Info hints, int* id);
int nc_var_par_access(int id, int variable, int access);
#endif

enum { ny = 11, nx = 7 };

static int me, ranks, file, is_classic;
static int dimensions[3]; /* time, y and x */

static void require(int holds, const char* words, int line) {
  if (holds) return;
  (void)fprintf(stderr, "rank %d, line %d: %s\n", me, line, words);
  MPI_Abort(MPI_COMM_WORLD, 1);
}
static void expect(int status, int wanted, int line) { require(status == wanted, nc_strerror(status), line); }
#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) expect(call, NC_NOERR, __LINE__)
#define EXPECT(call, status) expect(call, status, __LINE__)
#define LIST(...) ((const size_t[]){__VA_ARGS__})

/* Uneven, and of more than two ranks the second has nothing. */
static size_t first_row(int rank) {
  const int place = ranks > 2 && rank == 2 ? 1 : rank;
  return (size_t)(ny * place * (place + 1) / (ranks * (ranks + 1)));
}
static size_t row_count(int rank) { return first_row(rank + 1) - first_row(rank); }

static double value_at(size_t record, size_t y, size_t x) { return (double)(1000 * record + 10 * y + x); }

static const double* rows_of(size_t record, int rank) {
  static double rows[ny * nx];
  for (size_t i = 0; i < row_count(rank) * nx; ++i)
    rows[i] = value_at(record, first_row(rank) + i / nx, i % nx);
  return rows;
}

static int find(const char* name) {
  int variable = 0;
  OK(nc_inq_varid(file, name, &variable));
  return variable;
}

static size_t records(void) {
  size_t length = 0;
  OK(nc_inq_dimlen(file, 0, &length));
  return length;
}

static int define(const char* name, nc_type type, int first_dimension, int rank, int access) {
  int variable = 0;
  OK(nc_def_var(file, name, type, rank, dimensions + first_dimension, &variable));
  OK(nc_var_par_access(file, variable, access));
  return variable;
}

/* The file must not depend on the communicator that it was given. */
static void create(const char* path) {
  MPI_Comm own;
  MPI_Comm_dup(MPI_COMM_WORLD, &own);
  OK(nc_create_par(path, is_classic ? NC_64BIT_DATA : NC_NETCDF4, own, MPI_INFO_NULL, &file));
  MPI_Comm_free(&own);
  OK(nc_def_dim(file, "time", NC_UNLIMITED, &dimensions[0]));
  OK(nc_def_dim(file, "y", ny, &dimensions[1]));
  OK(nc_def_dim(file, "x", nx, &dimensions[2]));
}

static void put_record(const char* name, size_t record) {
  OK(nc_put_vara_double(file, find(name), LIST(record, first_row(me), 0), LIST(1, row_count(me), nx),
                        rows_of(record, me)));
}

static void put_step(size_t record) {
  const double time = (double)record + 0.5;
  OK(nc_put_vara_double(file, find("time"), &record, LIST(me == 0), &time));
  put_record("field", record);
}

static void check_rows(const char* name, size_t record, int rank) {
  double rows[ny * nx];
  OK(nc_get_vara_double(file, find(name), LIST(record, first_row(rank), 0), LIST(1, row_count(rank), nx),
                        rows));
  for (size_t i = 0; i < row_count(rank) * nx; ++i) REQUIRE(rows[i] == rows_of(record, rank)[i]);
}

static void write_model(const char* path) {
  create(path);
  OK(nc_put_att_text(file, NC_GLOBAL, "title", 8, "parallel"));
  define("time", NC_DOUBLE, 0, 1, NC_COLLECTIVE);
  const int field = define("field", NC_FLOAT, 0, 3, NC_COLLECTIVE);
  const int height = define("height", NC_SHORT, 1, 2, NC_COLLECTIVE);
  const int total = define("total", NC_INT, 0, 0, NC_COLLECTIVE);
  OK(nc_put_att_text(file, field, "units", 1, "K"));
  if (!is_classic) OK(nc_def_var_chunking(file, field, NC_CHUNKED, LIST(2, 4, 3)));
  OK(nc_enddef(file));

  short heights[ny * nx];
  const size_t columns = (size_t)(nx - me + ranks - 1) / (size_t)ranks;
  for (size_t i = 0; i < ny * columns; ++i)
    heights[i] = (short)value_at(0, i / columns, me + i % columns * ranks);
  OK(nc_put_vars_short(file, height, LIST(0, me), LIST(ny, columns), (const ptrdiff_t[]){1, ranks}, heights));
  OK(nc_put_var_int(file, total, (const int[]){42}));

  put_step(0);
  OK(nc_put_vara_double(file, field, LIST(1, first_row(me), 0), LIST(1, row_count(me), nx), rows_of(9, me)));
  OK(nc_sync(file));
  put_step(1);
  put_step(2);
  for (size_t record = 0; record < 3; ++record) check_rows("field", record, (me + 1) % ranks);
  OK(nc_close(file));
}

static void append(const char* path) {
  OK(nc_open_par(path, NC_WRITE, MPI_COMM_WORLD, MPI_INFO_NULL, &file));
  OK(nc_var_par_access(file, find("time"), NC_COLLECTIVE));
  OK(nc_var_par_access(file, find("field"), NC_COLLECTIVE));
  REQUIRE(records() == 3);
  put_step(3);
  OK(nc_redef(file));
  define("later", NC_INT, 0, 3, NC_COLLECTIVE);
  OK(nc_enddef(file));
  put_step(4);
  for (size_t record = 0; record < 5; ++record) put_record("later", record);
  OK(nc_close(file));
}

static void read_model(const char* path) {
  OK(nc_open_par(path, NC_NOWRITE, MPI_COMM_WORLD, MPI_INFO_NULL, &file));
  char units[2] = "";
  OK(nc_get_att_text(file, find("field"), "units", units));
  REQUIRE(records() == 5 && strcmp(units, "K") == 0);
  for (int rank = 0; rank <= me; ++rank) check_rows("later", 4, rank);
  OK(nc_var_par_access(file, find("field"), NC_COLLECTIVE));
  check_rows("field", (size_t)me, ranks - 1);
  OK(nc_sync(file));
  OK(nc_close(file));
}

/* Each rank names another record, and a variable with a filter is collective without being told. */
static void scatter_records(const char* path) {
  create(path);
  const int own = define("own", NC_INT, 0, 1, NC_COLLECTIVE);
  int packed = 0;
  OK(nc_def_var(file, "packed", NC_FLOAT, 3, dimensions, &packed));
  OK(nc_def_var_deflate(file, packed, 1, 1, 1));
  EXPECT(nc_var_par_access(file, packed, NC_INDEPENDENT), NC_EINVAL);
  OK(nc_put_vara_int(file, own, LIST(2 * me), LIST(1), &me));
  REQUIRE(records() == (size_t)(2 * ranks - 1));
  put_record("packed", records() - 1);
  OK(nc_close(file));
}

/* The ranks take turns along x, so every chunk has values of all. */
static void put_columns(int variable, size_t record, int has_time) {
  for (size_t x = (size_t)me; x < nx; x += (size_t)ranks) {
    double column[ny];
    for (size_t y = 0; y < ny; ++y) column[y] = value_at(record, y, x);
    OK(nc_put_vara_double(file, variable, LIST(record, 0, x) + !has_time, LIST(1, ny, 1) + !has_time,
                          column));
  }
}

static void write_independently(const char* path) {
  create(path);
  const int field = define("field", NC_FLOAT, 0, 3, NC_INDEPENDENT);
  const int height = define("height", NC_INT, 1, 2, NC_INDEPENDENT);
  const int own = define("own", NC_INT, 0, 1, NC_INDEPENDENT);
  OK(nc_enddef(file));
  const size_t last = (size_t)ranks - 1;
  if (!is_classic) {
    EXPECT(nc_put_vara_int(file, own, &last, LIST(1), &me), NC_ECANTEXTEND);
    OK(nc_var_par_access(file, own, NC_COLLECTIVE));
    OK(nc_var_par_access(file, field, NC_COLLECTIVE));
    put_record("field", last);
  }
  OK(nc_put_vara_int(file, own, LIST(me), LIST(1), &me));
  if (is_classic) OK(nc_sync(file));
  REQUIRE(records() == last + 1);
  OK(nc_var_par_access(file, field, NC_INDEPENDENT));
  put_columns(height, 0, 0);
  for (size_t record = 0; record <= last; ++record) put_columns(field, record, 1);
  if (strstr(path, ".zarr") == NULL) OK(nc_sync(file)); /* MPI-IO promises nothing without it. */
  MPI_Barrier(MPI_COMM_WORLD);
  for (size_t record = 0; record <= last; ++record) check_rows("field", record, ranks - 1);
  if (is_classic && me == ranks - 1) {
    const double* rows = rows_of(last + 1, me);
    OK(nc_put_vara_double(file, field, LIST(last + 1, first_row(me), 0), LIST(1, row_count(me), nx), rows));
  }
  OK(nc_close(file));
}

/* What parallel netCDF-4 cannot do. */
static void write_extras(const char* path) {
  create(path);
  int group = 0, member = 0, names = 0, grid = 0;
  const int turned = define("turned", NC_INT, 1, 2, NC_COLLECTIVE);
  OK(nc_def_grp(file, "members", &group));
  OK(nc_def_dim(group, "member", NC_UNLIMITED, &member));
  OK(nc_def_var(group, "names", NC_STRING, 1, &member, &names));
  OK(nc_def_var(group, "draft", NC_INT, 2, (const int[]){dimensions[0], member}, &grid));
  OK(nc_var_par_access(group, names, NC_COLLECTIVE));
  OK(nc_var_par_access(group, grid, NC_COLLECTIVE));

  const size_t rows = row_count(me);
  const ptrdiff_t map[] = {1, (ptrdiff_t)rows};
  double columns[nx * ny], again[nx * ny];
  for (size_t i = 0; i < nx * rows; ++i) columns[i] = value_at(0, first_row(me) + i % rows, i / rows);
  OK(nc_put_varm_double(file, turned, LIST(first_row(me), 0), LIST(rows, nx), NULL, map, columns));
  OK(nc_get_varm_double(file, turned, LIST(first_row(me), 0), LIST(rows, nx), NULL, map, again));
  for (size_t i = 0; i < nx * rows; ++i) REQUIRE(again[i] == columns[i]);

  OK(nc_put_vara_int(group, grid, LIST(me, me), LIST(1, me == 1), &me));
  OK(nc_redef(file));
  OK(nc_rename_var(group, grid, "grid"));
  OK(nc_enddef(file));
  OK(nc_put_vara_int(group, grid, LIST(me, me), LIST(1, me != 1), &me));
  char name[32], *first = NULL;
  (void)snprintf(name, sizeof name, "rank %d", me);
  OK(nc_put_vara_string(group, names, LIST(me), LIST(1), (const char*[]){name}));
  OK(nc_get_vara_string(group, names, LIST(0), LIST(1), &first));
  REQUIRE(strcmp(first, "rank 0") == 0);
  free(first);
  OK(nc_close(file));
}

/* All ranks must have the status, and the same words for it, which rank 0 prints. */
static void expect_everywhere(int status, int wanted, int line) {
  expect(status, wanted, line);
  char own[1024] = "", roots[1024];
  (void)snprintf(own, sizeof own, "%s", nc_strerror(status));
  memcpy(roots, own, sizeof own);
  MPI_Bcast(roots, sizeof roots, MPI_CHAR, 0, MPI_COMM_WORLD);
  require(strcmp(own, roots) == 0, own, line);
  if (me == 0) puts(own);
}
#define EXPECT_EVERYWHERE(call, status) expect_everywhere(call, status, __LINE__)

static void fail_on_last_rank(const char* path) {
  const int is_last = me == ranks - 1;
  int other = 0, number = 7;
  EXPECT_EVERYWHERE(nc_open_par(path, NC_NOWRITE, MPI_COMM_WORLD, MPI_INFO_NULL, &other), ENOENT);
  EXPECT_EVERYWHERE(nc_create_par(path, is_last ? NC_NETCDF4 : 0, MPI_COMM_WORLD, MPI_INFO_NULL, &other),
                    NC_EINVAL);
  EXPECT(nc_create_par(path, 0, MPI_COMM_NULL, MPI_INFO_NULL, &other), NC_EINVAL);
  if (is_last) OK(nc_create(path, 0, &file));
  EXPECT_EVERYWHERE(nc_create_par(path, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &other), EACCES);
  if (is_last) OK(nc_close(file));
  create(path);
  const int small = define("small", NC_BYTE, 0, 1, NC_COLLECTIVE);
  const int wide = define("wide", NC_INT, 1, 1, NC_COLLECTIVE);
  OK(nc_enddef(file));
  EXPECT_EVERYWHERE(nc_create_par(path, NC_NOCLOBBER, MPI_COMM_WORLD, MPI_INFO_NULL, &other), NC_EEXIST);

  EXPECT_EVERYWHERE(nc_put_vara_int(file, wide, LIST(is_last ? 99 : me), LIST(1), &number), NC_EINVALCOORDS);
  EXPECT_EVERYWHERE(nc_put_vara_int(file, is_last ? 99 : small, LIST(9), LIST(1), &number), NC_ENOTVAR);
  EXPECT_EVERYWHERE(nc_put_vara_int(file, is_last ? wide : small, LIST(9), LIST(1), &number), NC_EINVAL);
  EXPECT_EVERYWHERE(is_last ? nc_sync(file) : nc_put_vara_int(file, small, LIST(9), LIST(1), &number),
                    NC_EINVAL);
  EXPECT_EVERYWHERE(nc_get_vara_int(file, wide, LIST(0), LIST(is_last ? 99 : 1), &number), NC_EEDGE);
  REQUIRE(records() == 0);

  number = is_last ? 1000 : me;
  EXPECT_EVERYWHERE(nc_put_vara_int(file, small, LIST(me), LIST(1), &number), NC_ERANGE);
  OK(nc_put_vara_int(file, wide, LIST(ny - 1 - me), LIST(1), &number));
  signed char byte = 0;
  EXPECT_EVERYWHERE(nc_get_vara_schar(file, wide, LIST(ny - 1 - me), LIST(1), &byte), NC_ERANGE);

  OK(nc_redef(file));
  define("odd", is_last ? NC_INT : NC_FLOAT, 1, 1, NC_COLLECTIVE);
  EXPECT_EVERYWHERE(nc_enddef(file), NC_EINVAL);
  EXPECT_EVERYWHERE(nc_close(file), NC_EINVAL);
}

/* The test has damaged one chunk of the first record. */
static void read_damaged(const char* path) {
  OK(nc_open_par(path, NC_NOWRITE, MPI_COMM_WORLD, MPI_INFO_NULL, &file));
  OK(nc_var_par_access(file, find("field"), NC_COLLECTIVE));
  double rows[ny * nx];
  EXPECT_EVERYWHERE(
      nc_get_vara_double(file, find("field"), LIST(0, first_row(me), 0), LIST(1, row_count(me), nx), rows),
      NC_ENOTNC);
  OK(nc_close(file));
}

static void abort_creation(const char* path) {
  create(path);
  OK(nc_abort(file));
}

static void leave_open(const char* path) {
  create(path);
  define("time", NC_DOUBLE, 0, 1, NC_COLLECTIVE);
  define("field", NC_FLOAT, 0, 3, NC_COLLECTIVE);
  OK(nc_enddef(file));
  put_step(0);
  OK(nc_sync(file));
  put_step(1);
}

static void crash(const char* path) {
  leave_open(path);
  if (me == 0) exit(3); /* NOLINT(concurrency-mt-unsafe) */
  MPI_Barrier(MPI_COMM_WORLD);
}

static void be_refused(const char* path) {
  EXPECT_EVERYWHERE(nc_create_par(path, NC_NETCDF4, MPI_COMM_WORLD, MPI_INFO_NULL, &file), NC_ENOTBUILT);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(const char* path);
  } scenes[] = {{"write", write_model},
                {"append", append},
                {"read", read_model},
                {"scatter", scatter_records},
                {"independent", write_independently},
                {"extras", write_extras},
                {"fail", fail_on_last_rank},
                {"damaged", read_damaged},
                {"abort", abort_creation},
                {"unclosed", leave_open},
                {"crash", crash},
                {"refused", be_refused}};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int i = 0; i < 3; ++i) dimensions[i] = i;
  for (int i = 1; i + 1 < argc; i += 2) {
    size_t scene = 0;
    while (strcmp(scenes[scene].name, argv[i]) != 0) REQUIRE(++scene < sizeof scenes / sizeof *scenes);
    is_classic = strstr(argv[i + 1], "classic") != NULL;
    scenes[scene].run(argv[i + 1]);
  }
  MPI_Finalize();
  return 0;
}
