#include "dropin/api/table.h"

#include "dropin/api/calls.h"
#include "dropin/api/open_files.h"

namespace zarr::core::dropin {
namespace api {
namespace {

template <class... Arguments>
int define_unsupported_type(int id, Arguments...) {
  return netcdf4_entry<refuse_type>(id);
}

// No id is that of a compound or a variable-length type.
template <class... Arguments>
int use_unsupported_type(int id, Arguments...) {
  return with_group(id,
                    [](Group group) { throw Refusal(group.file.is_classic() ? NC_ENOTNC4 : NC_EBADTYPE); });
}

constexpr void add_file_calls(NC_Dispatch& table) {
  table.create = [](const char* path, int mode, size_t, int, size_t*, void*, const NC_Dispatch*, int id) {
    return enter_file(path, mode, true, id);
  };
  table.open = [](const char* path, int mode, int, size_t*, void*, const NC_Dispatch*, int id) {
    return enter_file(path, mode, false, id);
  };
  table.close = [](int id, void*) {
    return end_file(id, [](Group group) {
      require(group.place == 0, NC_EBADGRPID);
      group.file.close();
    });
  };
  table.abort = [](int id) { return end_file(id, [](Group group) { group.file.abort(); }); };
  table.redef = entry<redef>;
  // A store has no header to pad or align.
  table._enddef = [](int id, size_t, size_t, size_t, size_t) { return entry<enddef>(id); };
  table.sync = entry<sync>;
  table.set_fill = entry<set_fill>;
  table.inq_format = entry<inq_format>;
  table.inq_format_extended = entry<inq_format_extended>;
  // libnetcdf prints only in a build with logging.
  table.show_metadata = [](int id) { return with_group(id, [](Group) {}); };
}

constexpr void add_group_calls(NC_Dispatch& table) {
  table.inq = entry<inq>;
  table.def_grp = netcdf4_entry<def_grp>;
  table.rename_grp = netcdf4_entry<rename_grp>;
  table.inq_ncid = entry<inq_ncid>;
  table.inq_grps = entry<inq_grps>;
  table.inq_grpname = entry<inq_grpname>;
  table.inq_grpname_full = entry<inq_grpname_full>;
  table.inq_grp_parent = entry<inq_grp_parent>;
  table.inq_grp_full_ncid = entry<inq_grp_full_ncid>;

  table.def_dim = entry<def_dim>;
  table.rename_dim = entry<rename_dim>;
  table.inq_dimid = entry<inq_dimid>;
  table.inq_dim = entry<inq_dim>;
  table.inq_dimids = entry<inq_dimids>;
  table.inq_unlimdim = entry<inq_unlimdim>;
  table.inq_unlimdims = entry<inq_unlimdims>;

  table.put_att = entry<put_att>;
  table.get_att = entry<get_att>;
  table.inq_att = entry<inq_att>;
  table.inq_attid = entry<inq_attid>;
  table.inq_attname = entry<inq_attname>;
  table.rename_att = entry<rename_att>;
  table.del_att = entry<del_att>;
}

constexpr void add_type_calls(NC_Dispatch& table) {
  table.inq_type = entry<inq_type>;
  table.inq_typeid = entry<inq_typeid>;
  table.inq_typeids = entry<inq_typeids>;
  table.inq_type_equal = inq_type_equal;
  table.inq_user_type = netcdf4_entry<inq_user_type>;
  table.def_enum = netcdf4_entry<def_enum>;
  table.insert_enum = netcdf4_entry<insert_enum>;
  table.inq_enum_member = netcdf4_entry<inq_enum_member>;
  table.inq_enum_ident = netcdf4_entry<inq_enum_ident>;

  table.def_compound = define_unsupported_type;
  table.def_opaque = define_unsupported_type;
  table.def_vlen = define_unsupported_type;
  table.insert_compound = use_unsupported_type;
  table.insert_array_compound = use_unsupported_type;
  table.inq_compound_field = use_unsupported_type;
  table.inq_compound_fieldindex = use_unsupported_type;
  table.put_vlen_element = use_unsupported_type;
  table.get_vlen_element = use_unsupported_type;
}

constexpr void add_variable_calls(NC_Dispatch& table) {
  table.def_var = entry<def_var>;
  table.rename_var = entry<rename_var>;
  table.def_var_fill = entry<def_var_fill>;
  table.inq_varid = entry<inq_varid>;
  table.inq_varids = entry<inq_varids>;
  table.inq_var_all = entry<inq_var_all>;
  table.var_par_access = entry<var_par_access>;

  table.def_var_chunking = netcdf4_entry<def_var_chunking>;
  table.def_var_endian = netcdf4_entry<def_var_endian>;
  table.def_var_quantize = netcdf4_entry<def_var_quantize>;
  table.inq_var_quantize = netcdf4_entry<inq_var_quantize>;
  table.set_var_chunk_cache = netcdf4_entry<set_var_chunk_cache>;
  table.get_var_chunk_cache = netcdf4_entry<get_var_chunk_cache>;

  table.def_var_deflate = def_var_deflate;
  table.def_var_fletcher32 = def_var_fletcher32;
  table.def_var_filter = netcdf4_entry<def_var_filter>;
  table.inq_var_filter_ids = entry<inq_var_filter_ids>;
  table.inq_var_filter_info = entry<inq_var_filter_info>;
  table.inq_filter_avail = entry<inq_filter_avail>;

  table.put_vara = entry<put_vara>;
  table.get_vara = entry<get_vara>;
  table.put_vars = put_vars;
  table.get_vars = get_vars;
  table.put_varm = put_varm;
  table.get_varm = get_varm;
}

constinit NC_Dispatch the_table = [] {
  static_assert(NC_DISPATCH_VERSION == 5, "another version of netCDF's table has other functions");
  NC_Dispatch table{};
  table.model = NC_FORMATX_UDF1;
  table.dispatch_version = NC_DISPATCH_VERSION;
  add_file_calls(table);
  add_group_calls(table);
  add_type_calls(table);
  add_variable_calls(table);
  return table;
}();

}  // namespace
}  // namespace api

NC_Dispatch& dispatch_table() { return api::the_table; }

}  // namespace zarr::core::dropin
