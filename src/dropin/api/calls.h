// The calls of netCDF's table, under its names and with its arguments. Each throws what answer() takes.
#pragma once

#include "dropin/api/file.h"

namespace zarr::core::dropin::api {

// modes.cpp
void redef(Group group);
void enddef(Group group);
void sync(Group group);
void set_fill(Group group, int mode, int* old_mode);
void inq_format(Group group, int* format);
void inq_format_extended(Group group, int* format, int* mode);

// groups.cpp
void inq(Group group, int* dimensions, int* variables, int* attributes, int* unlimited);
void def_grp(Group parent, const char* name, int* id);
void rename_grp(Group group, const char* name);
void inq_ncid(Group group, const char* name, int* id);
void inq_grps(Group group, int* count, int* ids);
void inq_grpname(Group group, char* name);
void inq_grpname_full(Group group, size_t* length, char* name);
void inq_grp_parent(Group group, int* id);
void inq_grp_full_ncid(Group group, const char* path, int* id);
// The place of a dimension or an enumeration: the nearest of that name, or the one at a path from the root.
std::optional<size_t> find_in_scope(Group group, const char* name, Members<size_t> OpenGroup::*kind);

// dimensions.cpp
void def_dim(Group group, const char* name, size_t length, int* id);
void rename_dim(Group group, int id, const char* name);
void inq_dimid(Group group, const char* name, int* id);
void inq_dim(Group group, int id, char* name, size_t* length);
void inq_dimids(Group group, int* count, int* ids, int with_parents);
void inq_unlimdim(Group group, int* id);
void inq_unlimdims(Group group, int* count, int* ids);

// types.cpp
void inq_type(Group group, nc_type id, char* name, size_t* bytes);
void inq_typeid(Group group, const char* name, nc_type* id);
void inq_typeids(Group group, int* count, int* ids);
int inq_type_equal(int group, nc_type type, int other_group, nc_type other_type, int* is_equal);
void inq_user_type(Group group, nc_type id, char* name, size_t* bytes, nc_type* base, size_t* members,
                   int* kind);
void def_enum(Group group, nc_type base, const char* name, nc_type* id);
void insert_enum(Group group, nc_type id, const char* label, const void* value);
void inq_enum_member(Group group, nc_type id, int number, char* label, void* value);
void inq_enum_ident(Group group, nc_type id, long long value, char* label);
// For the definition of a compound, opaque or variable-length type.
[[noreturn]] void refuse_type(Group group);
// The classic formats refuse the types that they lack with NC_EBADTYPE.
void require_classic_type(Group group, nc_type type);

// attributes.cpp
void put_att(Group group, int variable, const char* name, nc_type type, size_t count, const void* values,
             nc_type memory_type);
void get_att(Group group, int variable, const char* name, void* values, nc_type memory_type);
void inq_att(Group group, int variable, const char* name, nc_type* type, size_t* count);
void inq_attid(Group group, int variable, const char* name, int* id);
void inq_attname(Group group, int variable, int id, char* name);
void rename_att(Group group, int variable, const char* name, const char* wanted);
void del_att(Group group, int variable, const char* name);

// variables.cpp
void def_var(Group group, const char* name, nc_type type, int rank, const int* dimensions, int* id);
void rename_var(Group group, int id, const char* name);
void def_var_fill(Group group, int id, int skips_fill, const void* value);
void inq_varid(Group group, const char* name, int* id);
void inq_varids(Group group, int* count, int* ids);
void inq_var_all(Group group, int id, char* name, nc_type* type, int* rank, int* dimensions, int* attributes,
                 int* shuffles, int* deflates, int* level, int* has_checksum, int* layout, size_t* chunks,
                 int* skips_fill, void* fill, int* endianness, unsigned* filter, size_t* parameter_count,
                 unsigned* parameters);

// parallel.cpp
void var_par_access(Group group, int id, int access);

// layout.cpp
// For the settings that netCDF-4 takes only until define mode ends.
OpenVariable& new_variable(Group group, int id);
// Completes the chunks that the variable has whenever it is chunked.
void choose_chunks(Group group, OpenVariable& open);
void make_chunked(Group group, OpenVariable& open);
// NC_CHUNKED, NC_CONTIGUOUS or NC_COMPACT.
int layout_of(Group group, const netcdf::Variable& variable);
void def_var_chunking(Group group, int id, int layout, const size_t* chunks);
void def_var_endian(Group group, int id, int endianness);
void def_var_quantize(Group group, int id, int mode, int digits);
void inq_var_quantize(Group group, int id, int* mode, int* digits);
void set_var_chunk_cache(Group group, int id, size_t bytes, size_t slots, float preemption);
void get_var_chunk_cache(Group group, int id, size_t* bytes, size_t* slots, float* preemption);

// filters.cpp
const netcdf::Filter* find_filter(const netcdf::Variable& variable, unsigned filter);
int def_var_deflate(int group, int id, int shuffles, int deflates, int level);
int def_var_fletcher32(int group, int id, int has_checksum);
void def_var_filter(Group group, int id, unsigned filter, size_t count, const unsigned* parameters);
void inq_var_filter_ids(Group group, int id, size_t* count, unsigned* filters);
void inq_var_filter_info(Group group, int id, unsigned filter, size_t* count, unsigned* parameters);
void inq_filter_avail(Group group, unsigned filter);

// values.cpp
void put_vara(Group group, int id, const size_t* start, const size_t* count, const void* values,
              nc_type type);
void get_vara(Group group, int id, const size_t* start, const size_t* count, void* values, nc_type type);
int put_vars(int group, int id, const size_t* start, const size_t* count, const ptrdiff_t* stride,
             const void* values, nc_type type);
int get_vars(int group, int id, const size_t* start, const size_t* count, const ptrdiff_t* stride,
             void* values, nc_type type);
int put_varm(int group, int id, const size_t* start, const size_t* count, const ptrdiff_t* stride,
             const ptrdiff_t* map, const void* values, nc_type type);
int get_varm(int group, int id, const size_t* start, const size_t* count, const ptrdiff_t* stride,
             const ptrdiff_t* map, void* values, nc_type type);

}  // namespace zarr::core::dropin::api
