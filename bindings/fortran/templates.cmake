# Fortran has assumed rank but no assumed kind, so each typed procedure is written once, in src/NAME.in.
#
# A procedure there follows a line "! For: FAMILY...", and is repeated for each kind in those families
# ("all" is every kind, "once" is none), with @KIND@, @TYPE@ and @DTYPE@ filled in. One that has @INDEX@
# is also repeated for int32 and int64; @OPTIONAL@ makes an argument optional in the first only, which
# lets a generic tell the two apart. Its name up to the first "_@" is that generic's.
#
# Twins are written once too: for each line such as "! With: VERB=read INTENT=inout" there is a copy of the
# procedure, with @VERB@ and @INTENT@ filled in.

# Sets `out` to a list of the template's procedures, with each twin on its own.
function(zarr_read_template template out)
  file(READ ${template} text)
  string(REPLACE "  ! For: " ";" blocks "${text}")
  set(procedures "")
  foreach(block IN LISTS blocks)
    string(REGEX MATCHALL "  ! With: [^\n]*\n" twins "${block}")
    if(NOT twins)
      list(APPEND procedures "${block}")
    endif()
    foreach(twin IN LISTS twins)
      string(REGEX REPLACE "  ! With: [^\n]*\n" "" procedure "${block}")
      string(REGEX MATCHALL "[A-Z]+=[a-z_]+" settings "${twin}")
      foreach(setting IN LISTS settings)
        string(REGEX MATCH "(.+)=(.+)" setting ${setting})
        string(REPLACE "@${CMAKE_MATCH_1}@" ${CMAKE_MATCH_2} procedure "${procedure}")
      endforeach()
      list(APPEND procedures "${procedure}")
    endforeach()
  endforeach()
  set(${out} "${procedures}" PARENT_SCOPE)
endfunction()

# Writes NAME_procedures.inc, and to make the generics NAME_bindings.inc or NAME_names.inc.
function(zarr_expand_template template folder)
  set(kinds
      "integer i8 integer(int8) ZARR_INT8"
      "integer i16 integer(int16) ZARR_INT16"
      "integer i32 integer(int32) ZARR_INT32"
      "integer i64 integer(int64) ZARR_INT64"
      "real r32 real(real32) ZARR_FLOAT32"
      "real r64 real(real64) ZARR_FLOAT64"
      "complex c32 complex(real32) ZARR_COMPLEX64"
      "complex c64 complex(real64) ZARR_COMPLEX128"
      "logical logical logical ZARR_BOOL"
      "logical bool logical(c_bool) ZARR_BOOL"
      "character text character(*) ZARR_STRING"
      "once - - -")
  if(ZARR_FORTRAN_HAS_REAL128)
    list(APPEND kinds "real r128 real(real128) ZARR_FLOAT64" "complex c128 complex(real128) ZARR_COMPLEX128")
  endif()
  zarr_read_template(${template} blocks)
  foreach(block IN LISTS blocks)
    if(NOT block MATCHES "^([a-z ]+)\n(.*)$")
      continue()
    endif()
    set(body "${CMAKE_MATCH_2}")
    string(REPLACE "all" "integer real complex logical character" families "${CMAKE_MATCH_1}")
    string(REGEX MATCH "(subroutine|function) (([a-z_]+)_@[A-Z@_]+)" heading "${body}")
    if(NOT heading) # it belongs to no generic, and its type binds it by name
      string(APPEND procedures "${body}")
      continue()
    endif()
    set(specific ${CMAKE_MATCH_2})
    set(generic ${CMAKE_MATCH_3})
    set(indices int32)
    if(specific MATCHES INDEX)
      list(APPEND indices int64)
    endif()
    foreach(kind IN LISTS kinds)
      separate_arguments(kind)
      list(POP_FRONT kind family KIND TYPE DTYPE)
      if(NOT families MATCHES ${family})
        continue()
      endif()
      set(OPTIONAL ", optional")
      foreach(INDEX IN LISTS indices)
        string(CONFIGURE "${body}" procedure @ONLY)
        string(CONFIGURE ${specific} name @ONLY)
        string(APPEND procedures "${procedure}")
        string(APPEND bindings "procedure, private :: ${name}\ngeneric :: ${generic} => ${name}\n")
        string(APPEND names "module procedure ${name}\n")
        set(OPTIONAL "")
      endforeach()
    endforeach()
  endforeach()
  get_filename_component(module ${template} NAME_WE)
  foreach(part procedures bindings names)
    file(CONFIGURE OUTPUT ${folder}/${module}_${part}.inc CONTENT "${${part}}" @ONLY)
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${template})
endfunction()
